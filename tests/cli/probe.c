// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Usage: probe [--unfiltered]
 * Plays both ends of an exchange for each line of stdin, and fails if one does not end as stated:
 *
 *	answered|unanswered|lost  tcp|udp|raw  NAMESPACE ADDRESS PORT  NAMESPACE ADDRESS PORT
 *[ADDRESS PORT]
 *
 * "lost" did not reach the server at all. The namespace "here" is the caller's. The client sends to
 * the last address, which a router may translate. --unfiltered expects every answer.
 */
#include <err.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPERIMENTAL_PROTOCOL 253
#define TRY_MILLISECONDS 100
#define PATIENT_TRIES 300

enum fate {
	LOST,
	UNANSWERED,
	ANSWERED
};

static const char *const fates[] = { "lost", "unanswered", "answered" };

struct end {
	char namespace[32], address[64], port[8];
};

static struct addrinfo *resolve(const char *address, const char *port)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV };
	struct addrinfo *found;

	if (getaddrinfo(address, port, &hints, &found))
		errx(2, "%s %s is no address and port", address, port);
	return found;
}

static int open_end(const struct end *end, int type)
{
	struct addrinfo *own = resolve(end->address, end->port);
	char path[64];
	int namespace, fd;

	if (strcmp(end->namespace, "here") != 0)
		sprintf(path, "/run/netns/%s", end->namespace);
	else
		sprintf(path, "/proc/%d/ns/net", getppid());
	namespace = open(path, O_RDONLY);
	if (setns(namespace, CLONE_NEWNET))
		err(2, "%s", path);
	close(namespace);
	fd = socket(own->ai_family, type | SOCK_NONBLOCK,
		    type == SOCK_RAW ? EXPERIMENTAL_PROTOCOL : 0);
	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, own->ai_addr, own->ai_addrlen))
		err(2, "%s in %s", end->address, end->namespace);
	freeaddrinfo(own);
	return fd;
}

static bool is_readable(int fd)
{
	struct pollfd wait = { .fd = fd, .events = POLLIN };

	return poll(&wait, 1, TRY_MILLISECONDS) > 0 && wait.revents & POLLIN;
}

static enum fate try_datagram(int client, int server)
{
	struct sockaddr_storage from;
	socklen_t length = sizeof(from);
	char bytes[128] = "";

	send(client, bytes, 1, 0);
	if (!is_readable(server) ||
	    recvfrom(server, bytes, sizeof(bytes), 0, (struct sockaddr *)&from, &length) < 0)
		return LOST;
	sendto(server, bytes, 1, 0, (struct sockaddr *)&from, length);
	return is_readable(client) ? ANSWERED : UNANSWERED;
}

/* A slow machine can only make a lost packet look lost for the wrong reason, never fail a test. */
static enum fate exchange(int type, const struct end *from, const struct end *to,
			  const struct end *via, enum fate expected)
{
	const int server = open_end(to, type), client = open_end(from, type);
	struct addrinfo *target = resolve(via->address, via->port);
	enum fate fate = LOST;

	if (type == SOCK_STREAM)
		listen(server, 1);
	(void)!connect(client, target->ai_addr, target->ai_addrlen);
	for (int tries = 0; !tries || (fate < expected && tries < PATIENT_TRIES); tries++) {
		if (type == SOCK_STREAM)
			fate = is_readable(server) ? ANSWERED : LOST;
		else
			fate = try_datagram(client, server);
	}
	setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
	close(client);
	close(server);
	freeaddrinfo(target);
	return fate;
}

int main(int argc, char **argv)
{
	const bool unfiltered = argc > 1 && !strcmp(argv[1], "--unfiltered");
	unsigned int lines = 0, wrong = 0;

	for (char line[256]; fgets(line, sizeof(line), stdin); lines++) {
		char stated[16], protocol[4];
		enum fate expected = ANSWERED, fate;
		struct end from, to, via = { .address = "" };

		if (sscanf(line, "%15s %3s %31s %63s %7s %31s %63s %7s %63s %7s", stated, protocol,
			   from.namespace, from.address, from.port, to.namespace, to.address,
			   to.port, via.address, via.port) < 8)
			errx(2, "cannot read %s", line);
		while (!unfiltered && expected > LOST && strcmp(stated, fates[expected]) != 0)
			expected--;
		fate = exchange(*protocol == 't' ? SOCK_STREAM :
				*protocol == 'u' ? SOCK_DGRAM :
						   SOCK_RAW,
				&from, &to, *via.address ? &via : &to, expected);
		if (fate != expected)
			printf("%s, not as stated: %s", fates[fate], line);
		wrong += fate != expected;
	}
	return wrong || !lines;
}
