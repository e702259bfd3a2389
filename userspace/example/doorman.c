// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A daemon that turns away listed clients at accept(), and greets the others.
 *
 *   cc doorman.c $(pkg-config --cflags --libs libbloomwall) -o doorman
 *   ./doorman :: 2525
 */
#include <err.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bloomwall.h"

static int listen_on(const char *host, const char *port)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM };
	struct addrinfo *local;
	int listener, problem = getaddrinfo(host, port, &hints, &local);

	if (problem)
		errx(2, "%s port %s: %s", host, port, gai_strerror(problem));
	listener = socket(local->ai_family, SOCK_STREAM, 0);
	if (listener < 0 || bind(listener, local->ai_addr, local->ai_addrlen) ||
	    listen(listener, SOMAXCONN))
		err(2, "cannot listen on %s port %s", host, port);
	freeaddrinfo(local);
	return listener;
}

static const char *greeting(struct bloomwall *filter, const struct sockaddr *peer, socklen_t length)
{
	const int verdict = bloomwall_test_sockaddr(filter, peer, length, NULL);

	if (verdict >= 0)
		return verdict == BLOOMWALL_CLEAR ? "220 Welcome\r\n" : "554 You are listed\r\n";
	warnx("cannot ask the filter: %s", strerror(-verdict));
	return "421 Try again later\r\n";
}

int main(int argc, char **argv)
{
	struct bloomwall *filter;
	int listener, problem;

	if (argc != 3 && argc != 4)
		errx(2, "usage: doorman ADDRESS PORT [FILTER-FILE]");
	problem = argv[3] ? bloomwall_open_file(&filter, argv[3]) : bloomwall_open_device(&filter);
	if (problem)
		errx(2, "%s: %s", argv[3] ? argv[3] : BLOOMWALL_DEVICE, strerror(-problem));
	listener = listen_on(argv[1], argv[2]);

	for (;;) {
		struct sockaddr_storage peer;
		socklen_t length = sizeof(peer);
		const int client = accept(listener, (struct sockaddr *)&peer, &length);
		const char *reply;

		if (client < 0 && errno == ECONNABORTED)
			continue;
		if (client < 0)
			err(2, "cannot accept a client");
		reply = greeting(filter, (struct sockaddr *)&peer, length);
		send(client, reply, strlen(reply), MSG_NOSIGNAL);
		close(client);
	}
}
