/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One download, as `update` sees it: a worker, and the file that its body goes to. */
#pragma once

#include "base/error.h"
#include "base/worker.h"
#include "feeds/passage.h"

struct download {
	int channel; /* to poll */
	int file;
	uint64_t bytes;
	uint64_t max_bytes;
	uint64_t deadline; /* as bw_now() */
	struct passage passage;
	struct fetch_result result;
};

/* Starts @pool if need be. Returns false if it is over already: @download->result says why. */
bool download_start(struct download *download, struct worker_pool *pool,
		    const struct fetch_job *job, const char *ca_file, const char *path,
		    uint64_t max_bytes);

/* Takes the worker's next message, or notices the deadline. Returns false once it is over. */
bool download_step(struct download *download, struct error *error);

void download_close(struct download *download, struct error *error);
