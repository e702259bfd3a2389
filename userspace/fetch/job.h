/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How `update` talks to bloomwall-fetch, which is a program of its own because loading libcurl
 * would slow every start of the command. Its stdin is a file with one struct fetch_job, which both
 * map, so that a URL with a secret in it shows in no process list. The body goes to its stdout.
 * It has read what strangers sent, so `update` checks whatever it leaves in the job.
 */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#define FETCH_PROGRAM "bloomwall-fetch"
#define FETCH_URL_BYTES 4096

/* The headers that make the next request conditional. Each may be empty. */
struct validators {
	char etag[256];
	char modified[64];
};

enum fetch_outcome {
	FETCH_FAILED,
	FETCH_UNCHANGED,
	FETCH_DOWNLOADED,
};

struct fetch_job {
	char url[FETCH_URL_BYTES];
	char ca_file[PATH_MAX]; /* empty for the system's authorities */
	uint64_t milliseconds;
	uint64_t max_bytes;
	struct validators validators; /* those of the copy; after a download, its own */
	uint32_t outcome;	      /* enum fetch_outcome */
	char failure[512];
};

/* The first reason stands. */
#define give_up(job, ...) \
	((void)(*(job)->failure || snprintf((job)->failure, sizeof((job)->failure), __VA_ARGS__)))
