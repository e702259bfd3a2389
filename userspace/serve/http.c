// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* GET /check, for nginx's auth_request and the forward auth of Caddy and Traefik. */
#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "base/memory.h"
#include "serve/admission.h"
#include "serve/connection.h"
#include "serve/forwarded.h"
#include "serve/protocols.h"

/* The most ports in one request, which bounds the lookups that it costs. */
#define PORTS_MAX 8

struct reply {
	int status;
	const char *reason;
	const char *text;
};

static const struct reply replies[] = {
	[ADMISSION_GRANTED] = { 204, "No Content", NULL },
	[ADMISSION_UNKNOWN] = { 503, "Service Unavailable", "The blocklist cannot be read." },
	[ADMISSION_MALFORMED] = { 400, "Bad Request",
				  "Give an IP address in ?ip= or in the --client-header, by default X-Real-IP, and only a number in port=." },
	[ADMISSION_REFUSED] = { 403, "Forbidden", "Your address is on a blocklist." },
};
static const struct reply wrong_path = { 404, "Not Found", "Ask for /check." };
static const struct reply wrong_method = { 405, "Method Not Allowed", "Use GET." };

const char *http_client_header = "X-Real-IP";

/*
 * A proxy may pass on its visitor's own query or headers beside those that it sets. So each client
 * is judged on each port, and none overrides another: a visitor can only get itself refused.
 */
struct question {
	struct vec clients; /* struct bw_flow */
	struct vec ports;   /* uint16_t */
	bool has_address;   /* if only a proxy's */
	bool is_malformed;
};

static void add_client(struct question *question, const char *address)
{
	struct bw_flow client;

	if (!address)
		return;
	if (client_parse(address, &client))
		*vec_push(&question->clients, struct bw_flow) = client;
	else
		question->is_malformed = true;
}

static void add_addresses(struct question *question, char *list)
{
	question->has_address = true;
	add_client(question, forwarded_client(list));
}

static void add_port(struct question *question, const char *text)
{
	uint16_t port;

	if (question->ports.count < PORTS_MAX && port_parse(text, &port))
		*vec_push(&question->ports, uint16_t) = port;
	else
		question->is_malformed = true;
}

/* evhttp_parse_query_str() would refuse a whole query for one parameter with no value. */
static void read_query(struct question *question, const char *query)
{
	AUTO_FREE char *copy = must(strdup(query));

	for (char *rest = copy, *encoded; (encoded = strsep(&rest, "&"));) {
		const char *name = strsep(&encoded, "=");
		const bool is_port = !strcmp(name, "port");
		AUTO_FREE char *value = NULL;
		size_t length;

		if (!encoded || (!is_port && strcmp(name, "ip") != 0))
			continue;
		value = must(evhttp_uridecode(encoded, 0, &length));
		if (strlen(value) != length)
			question->is_malformed = true;
		else if (is_port)
			add_port(question, value);
		else
			add_addresses(question, value);
	}
}

/*
 * The lines of X-Forwarded-For are one list, in order. Of another header's, any may be the proxy's.
 */
static void read_headers(struct question *question, const struct evkeyvalq *headers)
{
	const bool is_one_list = strcasestr(http_client_header, "Forwarded-For");
	AUTO_FREE char *joined = NULL;

	for (struct evkeyval *header = TAILQ_FIRST(headers); header;
	     header = TAILQ_NEXT(header, next)) {
		if (strcasecmp(header->key, http_client_header) != 0)
			continue;
		if (is_one_list)
			must_append(&joined, "%s%s", joined ? "," : "", header->value);
		else
			add_addresses(question, header->value);
	}
	if (joined)
		add_addresses(question, joined);
}

static enum admission admission_of_all(struct question *question, struct bloomwall *filter)
{
	enum admission worst = question->has_address && !question->is_malformed ?
				       ADMISSION_GRANTED :
				       ADMISSION_MALFORMED;
	struct bw_flow *client;
	const uint16_t *port;

	if (!question->ports.count)
		add_port(question, "");
	vec_for_each(client, &question->clients) {
		vec_for_each(port, &question->ports) {
			enum admission admission;

			client->dst_port = *port;
			admission = admission_of(filter, *client);
			worst = MAX(worst, admission);
		}
	}
	return worst;
}

static const struct reply *judge(struct evhttp_request *request, struct bloomwall *filter)
{
	const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
	struct question question = { .has_address = false };
	enum admission admission;

	if (strcmp(evhttp_uri_get_path(uri) ?: "", "/check") != 0)
		return &wrong_path;
	if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)))
		return &wrong_method;
	if (evhttp_uri_get_query(uri))
		read_query(&question, evhttp_uri_get_query(uri));
	read_headers(&question, evhttp_request_get_input_headers(request));
	admission = admission_of_all(&question, filter);
	vec_free(&question.clients);
	vec_free(&question.ports);
	return &replies[admission];
}

static void answer(struct evhttp_request *request, void *filter)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	const struct reply *reply = judge(request, filter);

	connection_answered(
		evhttp_connection_get_bufferevent(evhttp_request_get_connection(request)));
	if (reply == &wrong_method)
		evhttp_add_header(headers, "Allow", "GET, HEAD");
	if (reply->text && evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
		evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n", reply->text);
	evhttp_send_reply(request, reply->status, reply->reason, NULL);
}

static struct bufferevent *new_connection(struct event_base *base, void *context)
{
	(void)context;
	return connection_new(base, -1);
}

void http_serve(struct event_base *base, int fd, struct bloomwall *filter)
{
	struct evhttp *http = must(evhttp_new(base));

	evhttp_set_bevcb(http, new_connection, NULL);
	evhttp_set_gencb(http, answer, filter);
	evhttp_set_allowed_methods(http, UINT16_MAX);
	evhttp_set_default_content_type(http, "text/plain");
	evhttp_set_timeout_tv(http, &connection_timeout);
	evhttp_set_max_headers_size(http, REQUEST_BYTES_MAX);
	evhttp_set_max_body_size(http, REQUEST_BYTES_MAX);
	must(evhttp_bind_listener(http, connection_listen(base, fd, NULL, NULL)));
}
