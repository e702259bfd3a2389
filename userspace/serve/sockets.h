/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The listening sockets. Each function appends to a vec of struct service. */
#pragma once

#include "base/memory.h"
#include "serve/protocols.h"

struct service {
	protocol_fn *protocol;
	int fd;
};

/* @address is a path with a slash, a port of 127.0.0.1, or a numeric HOST:PORT. */
int sockets_listen(struct vec *services, protocol_fn *protocol, const char *address);

/* What systemd passed. A socket with "postfix" in its name speaks that, and any other HTTP. */
int sockets_inherit(struct vec *services);
