// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Postfix's policy protocol: lines of name=value and an empty one, and an action in return. */
#include <event2/buffer.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "serve/admission.h"
#include "serve/connection.h"
#include "serve/protocols.h"

/* DUNNO leaves the client to the restrictions that follow. OK would skip them. */
static const char *const actions[] = {
	[ADMISSION_GRANTED] = "DUNNO",
	[ADMISSION_UNKNOWN] = "DEFER_IF_PERMIT The blocklist cannot be read",
	[ADMISSION_MALFORMED] = "DEFER_IF_PERMIT The policy request has no valid client_address",
	[ADMISSION_REFUSED] = "REJECT Your address is on a blocklist",
};

/* What a request has said so far. */
struct request {
	struct bw_flow client, server; /* each in @src and @src_port */
	bool has_client;
	bool client_is_unknown; /* a proxy in front of Postfix did not say */
	size_t bytes;
};

struct session {
	struct bufferevent *connection;
	struct bloomwall *filter;
	struct request request;
};

static bool read_address(const char *text, struct bw_flow *end)
{
	const uint16_t port = end->src_port;
	const bool valid = client_parse(text, end);

	end->src_port = port;
	return valid;
}

static void take_attribute(struct request *request, char *line)
{
	const char *name = strsep(&line, "="), *value = line ?: "";

	if (!strcmp(name, "client_address")) {
		request->has_client = read_address(value, &request->client);
		request->client_is_unknown = !strcmp(value, "unknown");
	} else if (!strcmp(name, "server_address")) {
		read_address(value, &request->server);
	} else if (!strcmp(name, "client_port")) {
		port_parse(value, &request->client.src_port);
	} else if (!strcmp(name, "server_port")) {
		port_parse(value, &request->server.src_port);
	}
}

static enum admission judge(const struct request *request, struct bloomwall *filter)
{
	struct bw_flow flow = request->client;

	if (!request->has_client)
		return request->client_is_unknown ? ADMISSION_GRANTED : ADMISSION_MALFORMED;
	flow.dst_port = request->server.src_port;
	if (request->server.family == flow.family)
		flow.dst = request->server.src;
	return admission_of(filter, flow);
}

static void take_line(struct session *session, char *line, size_t length)
{
	session->request.bytes += length + 1;
	if (!length) {
		evbuffer_add_printf(bufferevent_get_output(session->connection), "action=%s\n\n",
				    actions[judge(&session->request, session->filter)]);
		connection_answered(session->connection);
		session->request = (struct request){ .bytes = 0 };
	} else if (strlen(line) == length) {
		take_attribute(&session->request, line);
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

	while (session->request.bytes <= REQUEST_BYTES_MAX &&
	       (line = evbuffer_readln(input, &length, EVBUFFER_EOL_CRLF))) {
		take_line(session, line, length);
		free(line);
	}
	if (session->request.bytes + evbuffer_get_length(input) > REQUEST_BYTES_MAX)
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
	bufferevent_setcb(session->connection, read_requests, read_on, end_session, session);
	bufferevent_enable(session->connection, EV_READ);
}

void postfix_serve(struct event_base *base, int fd, struct bloomwall *filter)
{
	connection_listen(base, fd, begin_session, filter);
}
