// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "serve/sockets.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "report/terminal.h"

#define FIRST_INHERITED_FD 3

union endpoint {
	struct sockaddr any;
	struct sockaddr_in ipv4; /* IPv6 has its port in the same place */
	struct sockaddr_un local;
};

/* Returns the length of @endpoint. */
static int parse(const char *address, union endpoint *endpoint)
{
	const char *port = strrchr(address, ':') ? strrchr(address, ':') + 1 : address;
	int length = sizeof(*endpoint);
	AUTO_FREE char *full = NULL;

	if (strchr(address, '/')) {
		if (strlen(address) >= sizeof(endpoint->local.sun_path))
			return error_fail(&terminal, "%s: the path is too long for a socket",
					  address);
		endpoint->local = (struct sockaddr_un){ .sun_family = AF_UNIX };
		memcpy(endpoint->local.sun_path, address, strlen(address));
		return sizeof(endpoint->local);
	}
	if (port <= address + 1 || !strncmp(address, "localhost:", strlen("localhost:")))
		full = must_printf("127.0.0.1:%s", port);
	if (port[strspn(port, "0123456789")] || strlen(port) > 5 ||
	    evutil_parse_sockaddr_port(full ?: address, &endpoint->any, &length) ||
	    !endpoint->ipv4.sin_port)
		return error_fail(
			&terminal,
			"cannot listen on \"%s\"; give a port, such as 8412, an address with one, "
			"such as [::1]:8412, or a path, such as ./http.sock",
			address);
	return length;
}

/* Only a socket on which nobody listens any more. */
static void remove_stale(const union endpoint *endpoint)
{
	AUTO_CLOSE const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	struct stat file;

	if (!lstat(endpoint->local.sun_path, &file) && S_ISSOCK(file.st_mode) &&
	    connect(probe, &endpoint->any, sizeof(endpoint->local)) && errno == ECONNREFUSED)
		unlink(endpoint->local.sun_path);
}

/* Like a port of the loopback, a Unix socket is open to every user who can reach it. */
static int bind_for_all(int fd, const union endpoint *endpoint, int length)
{
	const mode_t mask = umask(0111);
	const int result = bind(fd, &endpoint->any, length);

	umask(mask);
	return result;
}

int sockets_listen(struct vec *services, protocol_fn *protocol, const char *address)
{
	union endpoint endpoint;
	const int length = parse(address, &endpoint);
	int fd;

	if (length < 0)
		return -1;
	if (endpoint.any.sa_family == AF_UNIX)
		remove_stale(&endpoint);
	fd = socket(endpoint.any.sa_family, SOCK_STREAM, 0);
	if (fd < 0 || evutil_make_listen_socket_reuseable(fd) ||
	    bind_for_all(fd, &endpoint, length) || listen(fd, SOMAXCONN))
		return error_fail(&terminal, "cannot listen on %s: %m", address);
	*vec_push(services, struct service) = (struct service){ protocol, fd };
	return 0;
}

static long number_in(const char *variable)
{
	return strtol(getenv(variable) ?: "0", NULL, 10);
}

static bool is_listening(int fd)
{
	int listening = 0;
	socklen_t size = sizeof(listening);

	return !getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) && listening;
}

int sockets_inherit(struct vec *services)
{
	const long count = number_in("LISTEN_PID") == getpid() ? number_in("LISTEN_FDS") : 0;
	AUTO_FREE char *names = must(strdup(getenv("LISTEN_FDNAMES") ?: ""));
	char *rest = names;

	for (int fd = FIRST_INHERITED_FD; fd - FIRST_INHERITED_FD < count; fd++) {
		const bool postfix = strstr(strsep(&rest, ":") ?: "", "postfix");

		if (!is_listening(fd))
			return error_fail(&terminal,
					  "the socket unit must have ListenStream= and Accept=no");
		*vec_push(services, struct service) =
			(struct service){ postfix ? postfix_serve : http_serve, fd };
	}
	return 0;
}
