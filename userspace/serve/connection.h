/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Accepting connections of either protocol, and the limits on what one may cost. */
#pragma once

#include <event2/bufferevent.h>
#include <event2/listener.h>

/* Twice what nginx lets a visitor send, since it passes those headers on. */
#define REQUEST_BYTES_MAX 65536

/* How long a client may be silent, take over one request, or leave its answers unread. */
extern struct timeval connection_timeout;

/* Takes over the listening @fd. @accepted may be NULL, for evhttp to set. */
struct evconnlistener *connection_listen(struct event_base *base, int fd,
					 evconnlistener_cb accepted, void *context);

/* @fd may be -1, for evhttp to set. */
struct bufferevent *connection_new(struct event_base *base, int fd);

/* The time for the next request starts with its first byte. */
void connection_answered(struct bufferevent *connection);
