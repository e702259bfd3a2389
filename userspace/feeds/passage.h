/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Lets a download through whatever is listed or banned. Each connection that would be dropped gets
 * a live allowance for its own 5-tuple, so nothing else from that server passes.
 */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "fetch/job.h"

struct bloomwall;

/* All zero is closed. */
struct passage {
	struct bloomwall *filter;
	struct vec allowances; /* struct ban */
	struct vec sockets;    /* int: kept open, so that nothing else gets their ports */
};

/* Binds the worker's new @socket, and allows its connection to @server until bw_now() is @until. */
void passage_open(struct passage *passage, int socket, const union socket_address *server,
		  uint64_t until, struct error *error);

void passage_close(struct passage *passage, struct error *error);
