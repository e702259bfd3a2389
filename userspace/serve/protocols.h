/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Each answers from @filter on the listening @fd, for as long as the process runs. */
#pragma once

#include <event2/event.h>

#include "client/bloomwall.h"

typedef void protocol_fn(struct event_base *base, int fd, struct bloomwall *filter);

/* Where the proxy puts the client's address. */
extern const char *http_client_header;

void http_serve(struct event_base *base, int fd, struct bloomwall *filter);
void postfix_serve(struct event_base *base, int fd, struct bloomwall *filter);
