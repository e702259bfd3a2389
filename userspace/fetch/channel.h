/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The worker's side of its socket to `update`. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "base/worker.h"
#include "fetch/job.h"

/* @size is at most FETCH_CHUNK_BYTES. False once `update` no longer listens. */
static inline bool channel_send(int channel, enum fetch_message_kind kind, const void *bytes,
				size_t size, int fd)
{
	struct fetch_message message;

	message.kind = kind;
	memcpy(message.chunk, bytes, size);
	return send_with_fd(channel, &message, offsetof(struct fetch_message, chunk) + size, fd) >
	       0;
}
