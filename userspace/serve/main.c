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

enum {
	KEY_HTTP = 0x100,
	KEY_POSTFIX,
	KEY_CLIENT_HEADER,
	KEY_TRUSTED_PROXY,
	KEY_TIMEOUT,
};

static const char *check_header_name(const char *name)
{
	if (!strcasecmp(name, "Forwarded"))
		return "Forwarded has a syntax of its own; use X-Forwarded-For";
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '-' && *at != '_')
			return "give one name, such as X-Forwarded-For, with no colon";
	return *name ? NULL : "the name is empty";
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	const char *problem;
	uint64_t time;

	switch (key) {
	case KEY_HTTP:
	case KEY_POSTFIX:
		if (sockets_listen(state->input, key == KEY_HTTP ? http_serve : postfix_serve,
				   argument))
			exit(EXIT_ERROR);
		return 0;
	case KEY_CLIENT_HEADER:
		problem = check_header_name(argument);
		if (problem)
			argp_error(state, "--client-header: %s", problem);
		http_client_header = argument;
		return 0;
	case KEY_TRUSTED_PROXY:
		problem = forwarded_trust(argument);
		if (problem)
			argp_error(state, "--trusted-proxy: %s", problem);
		return 0;
	case KEY_TIMEOUT:
		if (!duration_parse(argument, &time) || time < BW_SECOND || time > 3600 * BW_SECOND)
			argp_error(state, "--timeout takes a time from 1s to 1h");
		connection_timeout.tv_sec = time / BW_SECOND;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int open_sockets(struct vec *services, int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "http", KEY_HTTP, "ADDRESS", OPTION_ADDS_UP,
		  "Answer GET /check with 403 or 204, for the address in ?ip= or the client header, and the port in port=",
		  0 },
		{ "postfix", KEY_POSTFIX, "ADDRESS", OPTION_ADDS_UP,
		  "Answer Postfix's policy requests", 0 },
		{ "client-header", KEY_CLIENT_HEADER, "NAME", 0,
		  "The header in which the proxy puts the client's address (default X-Real-IP). Of a list, the last that is no trusted proxy's counts",
		  0 },
		{ "trusted-proxy", KEY_TRUSTED_PROXY, "PREFIXES", OPTION_ADDS_UP,
		  "The addresses of balancers in front of the proxy, between commas", 0 },
		{ "timeout", KEY_TIMEOUT, "TIME", 0,
		  "Close a connection that is idle or slow for this long (default 10s)", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.doc = "Tell proxies and mail servers whether a client is listed. ADDRESS is the path "
		       "of a Unix socket, a port on 127.0.0.1, or HOST:PORT. With no ADDRESS and no "
		       "socket from systemd, it answers HTTP on port " DEFAULT_HTTP_PORT ".\v"
		       "Example:\n  bloomwall serve --http /run/bloomwall-http.sock --postfix 8413",
	};

	if (sockets_inherit(services))
		return -1;
	options_parse(&argp, argc, argv, 0, NULL, services);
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
