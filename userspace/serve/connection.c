// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "serve/connection.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdbool.h>

#include "base/memory.h"
#include "filter/platform.h"
#include "report/terminal.h"

struct timeval connection_timeout = { .tv_sec = 10 };

/*
 * When the request that is arriving is overdue, or 0. It is kept by descriptor, because evhttp does
 * not tell when it frees a connection that never finished a request.
 */
static __u64 *deadline_of(struct bufferevent *connection)
{
	static struct vec deadlines;
	const size_t fd = bufferevent_getfd(connection);

	while (deadlines.count <= fd)
		*vec_push(&deadlines, __u64) = 0;
	return (__u64 *)deadlines.items + fd;
}

void connection_answered(struct bufferevent *connection)
{
	*deadline_of(connection) = 0;
}

/* libevent's own timeouts start again with each byte. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context)
{
	__u64 *deadline;

	(void)input;
	if (!change->n_added)
		return;
	deadline = deadline_of(context);
	if (!*deadline)
		*deadline = bw_now() + connection_timeout.tv_sec * BW_SECOND;
	else if (bw_now() > *deadline)
		shutdown(bufferevent_getfd(context), SHUT_RDWR);
}

static void on_first_input(struct evbuffer *input, const struct evbuffer_cb_info *change,
			   void *context)
{
	connection_answered(context);
	on_input(input, change, context);
	if (evbuffer_add_cb(input, on_input, context))
		evbuffer_remove_cb(input, on_first_input, context);
}

struct bufferevent *connection_new(struct event_base *base, int fd)
{
	struct bufferevent *connection =
		must(bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE));

	must(evbuffer_add_cb(bufferevent_get_input(connection), on_first_input, connection));
	bufferevent_setwatermark(connection, EV_READ, 0, REQUEST_BYTES_MAX + 1);
	bufferevent_set_timeouts(connection, &connection_timeout, &connection_timeout);
	return connection;
}

static void resume(evutil_socket_t fd, short events, void *listener)
{
	(void)fd, (void)events;
	evconnlistener_enable(listener);
}

/* Out of descriptors, the socket stays readable, and trying again at once would spin. */
static void pause_accepting(struct evconnlistener *listener, void *context)
{
	static const struct timeval pause = { .tv_usec = 100000 };
	static __u64 quiet_until;

	(void)context;
	if (bw_now() >= quiet_until) {
		say("cannot accept a connection: %m; new ones wait");
		quiet_until = bw_now() + 60 * BW_SECOND;
	}
	if (!event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume, listener,
			     &pause))
		evconnlistener_disable(listener);
}

struct evconnlistener *connection_listen(struct event_base *base, int fd,
					 evconnlistener_cb accepted, void *context)
{
	struct evconnlistener *listener;

	evutil_make_socket_nonblocking(fd);
	listener = must(evconnlistener_new(base, accepted, context, LEV_OPT_CLOSE_ON_FREE, 0, fd));
	evconnlistener_set_error_cb(listener, pause_accepting);
	return listener;
}
