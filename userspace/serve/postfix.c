// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Postfix's policy protocol: lines of name=value and an empty one, and an action in return. */
#include <event2/buffer.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "serve/connection.h"
#include "serve/protocols.h"
#include "serve/verdict.h"

#define ADDRESS_KEY "client_address="

/* DUNNO leaves the client to the restrictions that follow. OK would skip them. */
static const char *const actions[] = {
	[VERDICT_ADMIT] = "DUNNO",
	[VERDICT_UNKNOWN] = "DEFER_IF_PERMIT The blocklist cannot be read",
	[VERDICT_MALFORMED] = "DEFER_IF_PERMIT The policy request has no valid client_address",
	[VERDICT_REFUSE] = "REJECT Your address is on a blocklist",
};

struct session {
	struct bufferevent *connection;
	struct bloomwall *filter;
	/* Of the request so far. */
	enum verdict verdict;
	size_t bytes;
};

static void begin_request(struct session *session)
{
	session->verdict = VERDICT_MALFORMED;
	session->bytes = 0;
}

static void take_line(struct session *session, const char *line, size_t length)
{
	session->bytes += length + 1;
	if (!length) {
		evbuffer_add_printf(bufferevent_get_output(session->connection), "action=%s\n\n",
				    actions[session->verdict]);
		connection_answered(session->connection);
		begin_request(session);
	} else if (!strcmp(line, ADDRESS_KEY "unknown")) {
		session->verdict = VERDICT_ADMIT; /* a proxy in front of Postfix did not say */
	} else if (!strncmp(line, ADDRESS_KEY, strlen(ADDRESS_KEY)) && strlen(line) == length) {
		session->verdict = verdict_on(session->filter, line + strlen(ADDRESS_KEY));
	}
}

static void end_session(struct bufferevent *connection, short events, void *session)
{
	(void)events;
	bufferevent_free(connection);
	free(session);
}

static void read_requests(struct bufferevent *connection, void *context)
{
	struct evbuffer *input = bufferevent_get_input(connection);
	struct session *session = context;
	size_t length;
	char *line;

	while (session->bytes <= REQUEST_BYTES_MAX &&
	       (line = evbuffer_readln(input, &length, EVBUFFER_EOL_CRLF))) {
		take_line(session, line, length);
		free(line);
	}
	if (session->bytes + evbuffer_get_length(input) > REQUEST_BYTES_MAX)
		end_session(connection, 0, session);
	else if (evbuffer_get_length(bufferevent_get_output(connection)))
		bufferevent_disable(connection, EV_READ);
}

/* Nothing is read while answers wait, so they neither pile up nor are lost to an end of input. */
static void read_on(struct bufferevent *connection, void *context)
{
	(void)context;
	bufferevent_enable(connection, EV_READ);
}

static void begin_session(struct evconnlistener *listener, evutil_socket_t fd,
			  struct sockaddr *peer, int length, void *filter)
{
	struct session *session = must_calloc(1, sizeof(*session));

	(void)peer, (void)length;
	session->connection = connection_new(evconnlistener_get_base(listener), fd);
	session->filter = filter;
	begin_request(session);
	bufferevent_setcb(session->connection, read_requests, read_on, end_session, session);
	bufferevent_enable(session->connection, EV_READ);
}

void postfix_serve(struct event_base *base, int fd, struct bloomwall *filter)
{
	connection_listen(base, fd, begin_session, filter);
}
