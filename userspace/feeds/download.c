// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/download.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/libexec.h"
#include "filter/platform.h"

/* The worker keeps its own timeout, and has the better message. */
#define GRACE (5 * BW_SECOND)

static void submit(struct download *download, struct worker_pool *pool, const struct fetch_job *job,
		   int ca_file)
{
	AUTO_FREE char *program = pool->pid ? NULL : libexec_path(FETCH_PROGRAM);

	if (program && workers_start(pool, program, FETCH_PROGRAM)) {
		give_up(&download->result, "cannot run %.300s as the user nobody: %m", program);
		return;
	}
	download->channel = worker_open(pool, SOCK_SEQPACKET);
	if (download->channel < 0 || fcntl(download->channel, F_SETFL, O_NONBLOCK) ||
	    send_with_fd(download->channel, job, sizeof(*job), ca_file) < 0)
		give_up(&download->result, "cannot start the download: %m");
}

bool download_start(struct download *download, struct worker_pool *pool,
		    const struct fetch_job *job, const char *ca_file, const char *path,
		    uint64_t max_bytes)
{
	AUTO_CLOSE const int authorities =
		ca_file ? open(ca_file, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

	*download = (struct download){ .channel = -1,
				       .file = -1,
				       .max_bytes = max_bytes,
				       .deadline = bw_now() + job->milliseconds * 1000000 + GRACE };
	if (ca_file && authorities < 0) {
		give_up(&download->result, "cannot read its ca-file %.300s: %m", ca_file);
		return false;
	}
	unlink(path);
	download->file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (download->file < 0)
		give_up(&download->result, "cannot store the download: %m");
	else
		submit(download, pool, job, authorities);
	return !*download->result.failure;
}

static void store_chunk(struct download *download, const uint8_t *bytes, size_t size)
{
	download->bytes += size;
	if (download->bytes > download->max_bytes)
		give_up(&download->result, "the download is over its max-size of %" PRIu64 " bytes",
			download->max_bytes);
	else if (file_write_at(download->file, bytes, size, (off_t)(download->bytes - size)))
		give_up(&download->result, "cannot store the download: %m");
}

static void take_result(struct fetch_result *result, const struct fetch_result *claimed)
{
	*result = *claimed;
	result->validators.etag[sizeof(result->validators.etag) - 1] = '\0';
	result->validators.modified[sizeof(result->validators.modified) - 1] = '\0';
	result->failure[sizeof(result->failure) - 1] = '\0';
	if (result->outcome != FETCH_UNCHANGED && result->outcome != FETCH_DOWNLOADED)
		give_up(result, FETCH_PROGRAM " gave no reason");
}

bool download_step(struct download *download, struct error *error)
{
	struct fetch_message message;
	AUTO_CLOSE int socket = -1;
	const ssize_t received =
		receive_with_fd(download->channel, &message, sizeof(message), &socket);
	const ssize_t size = received - (ssize_t)offsetof(struct fetch_message, chunk);

	if (size == sizeof(message.result) && message.kind == FETCH_RESULT) {
		take_result(&download->result, &message.result);
		return false;
	}
	download->result.asked = true;
	if (bw_now() >= download->deadline) {
		give_up(&download->result, "the download timed out");
	} else if (size > 0 && message.kind == FETCH_CHUNK) {
		store_chunk(download, message.chunk, size);
	} else if (size == sizeof(message.server) && message.kind == FETCH_CONNECTING) {
		passage_open(&download->passage, socket, &message.server, download->deadline,
			     error);
		send_with_fd(download->channel, "", 1, -1);
	} else if (received >= 0 || errno != EAGAIN) {
		give_up(&download->result, FETCH_PROGRAM " ended early");
	}
	return !*download->result.failure;
}

void download_close(struct download *download, struct error *error)
{
	close_indirect(&download->channel);
	close_indirect(&download->file);
	passage_close(&download->passage, error);
}
