// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/resolve.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/worker.h"
#include "keys/answer.h"

#define RESOLVER_NAME "bloomwall-resolve"
#define PATIENCE (30 * BW_SECOND)

struct question {
	char name[CONFIG_HOST_NAME_MAX + 1];
	uint32_t family; /* enum bw_family */
};

struct reply {
	int32_t error;	/* of getaddrinfo() */
	uint32_t count; /* of all that it gave, which may be more than fit */
	struct bw_addr addresses[RESOLVED_MAX];
};

static struct bw_addr address_of(const struct addrinfo *found)
{
	const struct sockaddr_in6 *ipv6 = (const void *)found->ai_addr;
	const struct sockaddr_in *ipv4 = (const void *)found->ai_addr;

	if (found->ai_family == AF_INET)
		return (struct bw_addr){ { ntohl(ipv4->sin_addr.s_addr) } };
	return bw_addr_from_wire((const __be32 *)&ipv6->sin6_addr);
}

static void answer(int socket)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *found = NULL;
	struct reply reply = { 0 };
	struct question question;

	if (recv(socket, &question, sizeof(question), 0) != sizeof(question) || res_init())
		return;
	/* The name with a search domain after it may be anybody's. */
	_res.options &= ~(RES_DNSRCH | RES_DEFNAMES);
	hints.ai_family = question.family == BW_IPV4 ? AF_INET : AF_INET6;
	reply.error = getaddrinfo(question.name, NULL, &hints, &found);
	for (; found; found = found->ai_next, reply.count++)
		if (reply.count < RESOLVED_MAX)
			reply.addresses[reply.count] = address_of(found);
	send(socket, &reply, sizeof(reply), MSG_NOSIGNAL);
}

static void __attribute__((constructor)) serve_if_resolver(void)
{
	if (strcmp(program_invocation_name, RESOLVER_NAME) != 0)
		return;
	workers_serve(answer);
	_exit(EXIT_ERROR);
}

/* Returns the socket that the reply will come from, or -1. */
static int ask(const struct worker_pool *pool, const char *name, enum bw_family family)
{
	const int socket = pool->pid ? worker_open(pool, SOCK_SEQPACKET) : -1;
	struct question question = { .family = family };

	snprintf(question.name, sizeof(question.name), "%s", name);
	if (socket >= 0)
		send_with_fd(socket, &question, sizeof(question), -1);
	return socket;
}

/* Filtering resolvers, and dynamic DNS for a host that is offline, answer with such addresses. */
static bool is_placeholder(const struct bw_addr *address, enum bw_family family)
{
	if (family == BW_IPV4)
		return address->word[0] >> 24 == 0 || address->word[0] >> 24 == IN_LOOPBACKNET;
	return !bw_addr_high(address);
}

static int compare_addresses(const void *left, const void *right)
{
	return bw_addr_less(right, left) - bw_addr_less(left, right);
}

/* Servers rotate their answers, which is no change. */
static void take_addresses(struct resolved *resolved, struct reply *reply, enum bw_family family)
{
	for (uint32_t i = 0; family == BW_IPV4 && i < reply->count; i++)
		reply->addresses[i] = (struct bw_addr){ { reply->addresses[i].word[0] } };
	qsort(reply->addresses, reply->count, sizeof(struct bw_addr), compare_addresses);
	for (uint32_t i = 0; i < reply->count; i++) {
		const struct bw_addr *address = &reply->addresses[i];

		if (!is_placeholder(address, family) &&
		    (!i || !bw_addr_equal(address, address - 1)))
			resolved->addresses[resolved->count++] = *address;
	}
}

static const char *receive(struct resolved *resolved, enum bw_family family, int socket,
			   uint64_t deadline)
{
	const uint64_t now = bw_now(), left = deadline > now ? deadline - now : 0;
	struct pollfd ready = { .fd = socket, .events = POLLIN };
	struct reply reply;

	if (socket < 0)
		return "no unprivileged process could be started for it";
	if (poll(&ready, 1, (int)(left / (BW_SECOND / 1000))) <= 0)
		return "no answer came in 30 seconds";
	if (recv(socket, &reply, sizeof(reply), 0) != sizeof(reply))
		return "the process that looked it up failed";
	if (reply.error == EAI_NONAME || reply.error == EAI_NODATA)
		return NULL;
	if (reply.error)
		return gai_strerror(reply.error);
	if (reply.count > RESOLVED_MAX)
		return "it has over 64 addresses of one family";
	take_addresses(resolved, &reply, family);
	return NULL;
}

/* Each family is asked apart, since getaddrinfo() would hide that one of the two failed. */
void resolve_hosts(struct host_lookup *lookups, size_t count)
{
	AUTO_FREE int *sockets = must_calloc(count * BW_FAMILIES, sizeof(*sockets));
	const uint64_t deadline = bw_now() + PATIENCE;
	struct worker_pool pool = { 0 };

	workers_start(&pool, "/proc/self/exe", RESOLVER_NAME);
	for (size_t i = 0; i < count * BW_FAMILIES; i++)
		sockets[i] = ask(&pool, lookups[i / BW_FAMILIES].name, i % BW_FAMILIES);
	for (size_t i = 0; i < count * BW_FAMILIES; i++) {
		struct resolved *resolved = &lookups[i / BW_FAMILIES].of[i % BW_FAMILIES];

		resolved->count = 0;
		resolved->problem = receive(resolved, i % BW_FAMILIES, sockets[i], deadline);
		close_indirect(&sockets[i]);
	}
	workers_stop(&pool);
}
