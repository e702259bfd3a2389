// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Usage: read_time FORM FILE. Reads one list, and times that. The FORM "text" reads text keys, and
 * "country" chooses the rows of XA.
 */
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "report/json.h"
#include "lists/read.h"
#include "report/terminal.h"

int main(int argc, char **argv)
{
	const struct read_options options = { .text = argc > 1 && !strcmp(argv[1], "text"),
					      .country = argc > 1 && !strcmp(argv[1], "country") ?
								 "XA" :
								 NULL };
	struct timespec start, end;
	struct list list = { 0 };
	struct rusage usage;

	clock_gettime(CLOCK_MONOTONIC, &start);
	if (argc != 3 || list_read(&list, argv[2], &options, NULL, &terminal))
		return EXIT_ERROR;
	clock_gettime(CLOCK_MONOTONIC, &end);
	getrusage(RUSAGE_SELF, &usage);
	json_object(NULL);
	json_uint("entries", list_count(&list));
	json_real("seconds", (double)(end.tv_sec - start.tv_sec) +
				     (double)(end.tv_nsec - start.tv_nsec) / 1e9);
	json_uint("peak_rss_bytes", usage.ru_maxrss * 1024);
	json_object_end();
	list_free(&list);
	return EXIT_OK;
}
