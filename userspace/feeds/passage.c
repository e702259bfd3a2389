// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/passage.h"

#include <fcntl.h>
#include <unistd.h>

#include "bans/live.h"
#include "client/bloomwall.h"
#include "host/address.h"

#define CONNECTIONS_MAX 32

static int socket_option(int socket, int name)
{
	int value = -1;

	getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

/* The port lies at the same place in both families. */
#define port_of(address) ((address)->ipv4.sin_port)

/* Finds the address that routing will pick, and picks the port here. It sends nothing. */
static int bind_for(int stream, const union socket_address *server, union socket_address *local)
{
	const int family = server->any.sa_family;
	union socket_address bound = { .ipv6.sin6_family = family };
	AUTO_CLOSE int probe = -1;

	if ((family != AF_INET && family != AF_INET6) ||
	    socket_option(stream, SO_DOMAIN) != family ||
	    socket_option(stream, SO_PROTOCOL) != IPPROTO_TCP)
		return -1;
	probe = socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (connect(probe, &server->any, sizeof(*server)) ||
	    getsockname(probe, &local->any, &(socklen_t){ sizeof(*local) }) ||
	    bind(stream, &bound.any, sizeof(bound)) ||
	    getsockname(stream, &bound.any, &(socklen_t){ sizeof(bound) }))
		return -1;
	port_of(local) = port_of(&bound);
	return 0;
}

static struct bw_addr host_of(const union socket_address *address)
{
	if (address->any.sa_family == AF_INET)
		return addr_of(AF_INET, &address->ipv4.sin_addr);
	return addr_of(AF_INET6, &address->ipv6.sin6_addr);
}

static bool is_dropped(struct passage *passage, const union socket_address *from,
		       const union socket_address *to)
{
	return bloomwall_test_tuple(passage->filter, IPPROTO_TCP, &from->any, &to->any,
				    sizeof(*from), NULL) > 0;
}

/* An allowance covers the mirrored flow too, where a list judges destinations. */
static struct ban allowance_for(const union socket_address *server,
				const union socket_address *local, uint64_t until)
{
	struct bw_flow flow = {
		.src = host_of(server),
		.dst = host_of(local),
		.src_port = ntohs(port_of(server)),
		.dst_port = ntohs(port_of(local)),
		.protocol = BW_TCP,
		.family = family_of(server->any.sa_family),
		.flags = BW_FLOW_PORTS,
	};

	bw_flow_unmap(&flow);
	return (struct ban){ .entry = entry_from_flow(&flow),
			     .list = BW_LIVE_ALLOW,
			     .until = until,
			     .owner = "update",
			     .note = "the download of a feed" };
}

void passage_open(struct passage *passage, int socket, const union socket_address *server,
		  uint64_t until, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	union socket_address local = { 0 };
	struct ban *allowance;

	if (passage->sockets.count >= CONNECTIONS_MAX || bind_for(socket, server, &local) ||
	    (!passage->filter && bloomwall_open_pins(&passage->filter, instance_pin_dir())) ||
	    (!is_dropped(passage, server, &local) && !is_dropped(passage, &local, server)) ||
	    instance_try_open(&instance, INSTANCE_WRITE, error))
		return;
	*vec_push(&passage->sockets, int) = fcntl(socket, F_DUPFD_CLOEXEC, 0);
	allowance = vec_push(&passage->allowances, struct ban);
	*allowance = allowance_for(server, &local, until);
	live_add(&instance, &(struct vec){ allowance, 1, 1 }, &(struct live_tally){ 0 }, NULL,
		 error);
}

void passage_close(struct passage *passage, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	struct live_ended ended[CONNECTIONS_MAX];
	const int *socket;

	/* A reset, since the last packets of an orderly close would come after the allowance. */
	vec_for_each(socket, &passage->sockets)
		(void)!connect(*socket, &(struct sockaddr){ .sa_family = AF_UNSPEC },
			       sizeof(struct sockaddr));
	if (passage->allowances.count && !instance_try_open(&instance, INSTANCE_WRITE, error))
		live_del(&instance, &passage->allowances, ended, NULL, error);
	vec_for_each(socket, &passage->sockets)
		close_indirect(socket);
	bloomwall_close(passage->filter);
	vec_free(&passage->allowances);
	vec_free(&passage->sockets);
	*passage = (struct passage){ 0 };
}
