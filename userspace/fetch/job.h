/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How `update` talks to a worker of bloomwall-fetch, which is a program of its own because loading
 * libcurl would slow every start of the command. The job goes over a socket, so that a secret in
 * it shows in no process list. The worker has read what strangers sent, so `update` checks
 * whatever comes back.
 */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define FETCH_PROGRAM "bloomwall-fetch"
#define FETCH_URL_BYTES 4096
#define FETCH_HEADER_BYTES 16384
#define FETCH_CHUNK_BYTES 65536

/* The headers that make the next request conditional. Each may be empty. */
struct validators {
	char etag[256];
	char modified[64];
};

/* The one message to the worker. The ca-file comes with it, if there is one. */
struct fetch_job {
	char url[FETCH_URL_BYTES];
	char headers[FETCH_HEADER_BYTES]; /* one on each line */
	uint64_t milliseconds;
	struct validators validators;
};

enum fetch_outcome {
	FETCH_FAILED,
	FETCH_UNCHANGED,
	FETCH_DOWNLOADED,
};

struct fetch_result {
	uint32_t outcome;	      /* enum fetch_outcome */
	uint32_t asked;		      /* whether a request was sent */
	int64_t modified;	      /* Last-Modified as a time, or 0 */
	int64_t retry_after;	      /* seconds, or 0 */
	struct validators validators; /* of the download, or of the job if that is unchanged */
	char failure[512];
};

union socket_address {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
};

enum fetch_message_kind {
	FETCH_CONNECTING, /* with a new socket; the worker waits for a byte before it connects */
	FETCH_CHUNK,
	FETCH_RESULT,
};

/* From the worker. It ends where its member does. */
struct fetch_message {
	uint64_t kind;
	union {
		union socket_address server;
		uint8_t chunk[FETCH_CHUNK_BYTES];
		struct fetch_result result;
	};
};

/* The first reason stands. */
#define give_up(result, ...)          \
	((void)(*(result)->failure || \
		snprintf((result)->failure, sizeof((result)->failure), __VA_ARGS__)))
