// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* bloomwall-fetch: the downloads of `bloomwall update`, each made by a worker with no privilege. */
#include <curl/curl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/worker.h"
#include "fetch/channel.h"
#include "fetch/transfer.h"

static void fetch(int channel)
{
	struct fetch_result result = { 0 };
	struct stat file = { 0 };
	void *authorities = NULL;
	struct fetch_job job;
	int ca_file;

	if (receive_with_fd(channel, &job, sizeof(job), &ca_file) != sizeof(job))
		return;
	if (ca_file >= 0 && !fstat(ca_file, &file))
		authorities = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, ca_file, 0);
	if (ca_file >= 0 && (!authorities || authorities == MAP_FAILED))
		give_up(&result, "its ca-file is empty, or is no file");
	else
		transfer_run(channel, &job, &result, authorities, file.st_size);
	channel_send(channel, FETCH_RESULT, &result, sizeof(result), -1);
}

int main(void)
{
	if (!curl_global_init(CURL_GLOBAL_DEFAULT))
		workers_serve(fetch);
	fputs(FETCH_PROGRAM ": only `bloomwall update` of the same version runs this\n", stderr);
	return 2;
}
