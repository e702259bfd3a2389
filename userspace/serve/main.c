// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `bloomwall serve`. It holds no state, so any signal may end it. */
#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#include "base/options.h"
#include "base/units.h"
#include "filter/platform.h"
#include "report/terminal.h"
#include "serve/admission.h"
#include "serve/connection.h"
#include "serve/forwarded.h"
#include "serve/sockets.h"

#define DEFAULT_HTTP_PORT "8412"

static const char *check_header_name(const char *name)
{
	if (!strcasecmp(name, "Forwarded"))
		return "Forwarded has a syntax of its own; use X-Forwarded-For";
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '-' && *at != '_')
			return "give one name, such as X-Forwarded-For, with no colon";
	return *name ? NULL : "the name is empty";
}

static void read_address(void *services, const char *name, char *address)
{
	if (sockets_listen(services, strcmp(name, "http") ? postfix_serve : http_serve, address))
		exit(EXIT_ERROR);
}

static void read_option(void *unused, const char *name, char *value)
{
	const char *problem = NULL;
	uint64_t time;

	(void)unused;
	if (!strcmp(name, "client-header")) {
		problem = check_header_name(value);
		http_client_header = value;
	} else if (!strcmp(name, "trusted-proxy")) {
		problem = forwarded_trust(value);
	} else if (duration_parse(value, &time) && time >= BW_SECOND && time <= 3600 * BW_SECOND) {
		connection_timeout.tv_sec = time / BW_SECOND;
	} else {
		usage_fail("--timeout takes a time from 1s to 1h");
	}
	if (problem)
		usage_fail("--%s: %s", name, problem);
}

static int open_sockets(struct vec *services, int argc, char **argv)
{
	static const char doc[] =
		"Tell proxies and mail servers whether a client is listed. ADDRESS is the path "
		"of a Unix socket, a port on 127.0.0.1, or HOST:PORT. With no ADDRESS and no "
		"socket from systemd, it answers HTTP on port " DEFAULT_HTTP_PORT ".\v"
		"Example:\n  bloomwall serve --http /run/bloomwall-http.sock --postfix 8413";

	if (sockets_inherit(services))
		return -1;
	option_call(
		"http", "ADDRESS", read_address, services,
		"Answer GET /check with 403 or 204, for the address in ?ip= or the client header, and the port in port=")
		->adds_up = true;
	option_call("postfix", "ADDRESS", read_address, services,
		    "Answer Postfix's policy requests")
		->adds_up = true;
	option_call(
		"client-header", "NAME", read_option, NULL,
		"The header in which the proxy puts the client's address (default X-Real-IP). Of a list, the last that is no trusted proxy's counts");
	option_call("trusted-proxy", "PREFIXES", read_option, NULL,
		    "The addresses of balancers in front of the proxy, between commas")
		->adds_up = true;
	option_call("timeout", "TIME", read_option, NULL,
		    "Close a connection that is idle or slow for this long (default 10s)");
	options_parse(argc, argv, NULL, doc);
	return services->count ? 0 : sockets_listen(services, http_serve, DEFAULT_HTTP_PORT);
}

/* A connection turns from reading to writing and back for each request: merge those changes. */
static struct event_base *new_event_base(void)
{
	struct event_config *config = must(event_config_new());
	struct event_base *base;

	event_config_set_flag(config, EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
	base = must(event_base_new_with_config(config));
	event_config_free(config);
	return base;
}

int main(int argc, char **argv)
{
	AUTO_VEC struct vec services = { 0 };
	const struct service *service;
	struct bloomwall *filter;
	struct event_base *base;

	setvbuf(stderr, NULL, _IOLBF, 0);
	signal(SIGPIPE, SIG_IGN);
	if (open_sockets(&services, argc, argv) || admission_open_filter(&filter))
		return EXIT_ERROR;
	base = new_event_base();
	vec_for_each(service, &services)
		service->protocol(base, service->fd, filter);
	event_base_dispatch(base);
	say("cannot wait for connections: %m");
	return EXIT_ERROR;
}
