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
#include "serve/connection.h"
#include "serve/protocols.h"
#include "serve/verdict.h"

struct reply {
	int status;
	const char *reason;
	const char *text;
};

static const struct reply replies[] = {
	[VERDICT_ADMIT] = { 204, "No Content", NULL },
	[VERDICT_UNKNOWN] = { 503, "Service Unavailable", "The blocklist cannot be read." },
	[VERDICT_MALFORMED] = { 400, "Bad Request",
				"Give an IPv4 or IPv6 address alone, in ?ip= or in X-Real-IP." },
	[VERDICT_REFUSE] = { 403, "Forbidden", "Your address is on a blocklist." },
};
static const struct reply wrong_path = { 404, "Not Found", "Ask for /check." };
static const struct reply wrong_method = { 405, "Method Not Allowed", "Use GET." };

struct tally {
	struct bloomwall *filter;
	enum verdict verdict;
	unsigned int addresses;
};

/* NULL stands for a value that cannot be an address. */
static void tally_add(struct tally *tally, const char *address)
{
	const enum verdict verdict =
		address ? verdict_on(tally->filter, address) : VERDICT_MALFORMED;

	tally->verdict = MAX(tally->verdict, verdict);
	tally->addresses++;
}

/* evhttp_parse_query_str() would refuse a whole query for one parameter with no value. */
static void tally_query(struct tally *tally, const char *query)
{
	AUTO_FREE char *copy = must(strdup(query));

	for (char *rest = copy, *parameter; (parameter = strsep(&rest, "&"));) {
		AUTO_FREE char *address = NULL;
		size_t length;

		if (strncmp(parameter, "ip=", 3) != 0)
			continue;
		address = must(evhttp_uridecode(parameter + 3, 0, &length));
		tally_add(tally, strlen(address) == length ? address : NULL);
	}
}

/*
 * A proxy may pass on its visitor's own query or headers beside the address that it sets. So every
 * address is judged and none overrides another: a visitor can only get itself refused.
 */
static const struct reply *judge(struct evhttp_request *request, struct bloomwall *filter)
{
	const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
	const struct evkeyval *header = TAILQ_FIRST(evhttp_request_get_input_headers(request));
	struct tally tally = { .filter = filter };

	if (strcmp(evhttp_uri_get_path(uri) ?: "", "/check") != 0)
		return &wrong_path;
	if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)))
		return &wrong_method;
	if (evhttp_uri_get_query(uri))
		tally_query(&tally, evhttp_uri_get_query(uri));
	for (; header; header = TAILQ_NEXT(header, next)) {
		if (!strcasecmp(header->key, "X-Real-IP"))
			tally_add(&tally, header->value);
	}
	return &replies[tally.addresses ? tally.verdict : VERDICT_MALFORMED];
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
