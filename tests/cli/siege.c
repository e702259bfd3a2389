// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Usage: siege PACKETS SOURCES whole|fragments TUPLE
 *
 * Floods eth0 from its far end in the namespace "peer", with packets like TUPLE from that many
 * consecutive hosts or /64s. Before and during the flood, a real client at 203.0.113.6 or
 * 2001:db8::6 visits TUPLE's destination. It fails if a visit is lost, and else prints the flood's
 * milliseconds.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/packet.h"

#define PACKETS_MAX 1000000
#define VISITS 8
#define MARKER_TYPE 0x88b5 /* an EtherType for experiments */
#define PATIENCE_MILLISECONDS 30000

struct ends {
	int type;
	struct addrinfo *client;
	struct addrinfo *server;
	int listener;
};

static struct addrinfo *resolve(const char *address, uint16_t port)
{
	AUTO_FREE char *service = must_printf("%u", port);
	struct addrinfo *found;

	if (getaddrinfo(address, service, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found))
		errx(2, "%s is no address", address);
	return found;
}

static int bound_socket(const struct addrinfo *at, int type)
{
	const int fd = socket(at->ai_family, type, 0);

	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, at->ai_addr, at->ai_addrlen))
		err(2, "bind");
	return fd;
}

/* A datagram is sent once, and a SYN that was dropped shows as a retransmission. */
static void visit(const struct ends *ends)
{
	AUTO_CLOSE const int client = bound_socket(ends->client, ends->type);
	struct pollfd server = { .fd = ends->listener, .events = POLLIN };
	struct tcp_info info = { 0 };
	char byte = 0;

	if (connect(client, ends->server->ai_addr, ends->server->ai_addrlen) ||
	    send(client, &byte, 1, 0) != 1 || poll(&server, 1, PATIENCE_MILLISECONDS) != 1)
		errx(1, "a visit was lost");
	if (ends->type == SOCK_DGRAM) {
		recv(ends->listener, &byte, 1, 0);
		return;
	}
	getsockopt(client, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
	if (info.tcpi_total_retrans)
		errx(1, "a visit had to send its SYN again");
	setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
	close(accept(ends->listener, NULL, NULL));
}

/* The UDP server hears only the client, and none of the flood that passes. */
static struct ends open_server(const struct packet *packet)
{
	const bool tcp = packet->protocol == IPPROTO_TCP;
	struct ends ends = {
		.type = tcp ? SOCK_STREAM : SOCK_DGRAM,
		.client = resolve(packet->family == BW_IPV4 ? "203.0.113.6" : "2001:db8::6",
				  tcp ? 0 : 40000),
		.server = resolve(address_text(packet->dst, packet->family).text, packet->dst_port),
	};

	ends.listener = bound_socket(ends.server, ends.type);
	if (tcp ? listen(ends.listener, VISITS) :
		  connect(ends.listener, ends.client->ai_addr, ends.client->ai_addrlen))
		err(2, "the server");
	return ends;
}

/* The veth's ring is full whenever the kernel has put off emptying it. */
static void send_frame(int wire, const void *bytes, size_t length)
{
	for (int tries = 0; send(wire, bytes, length, 0) < 0; tries++) {
		if (errno != ENOBUFS || tries == PATIENCE_MILLISECONDS)
			err(2, "send");
		usleep(1000);
	}
}

/* Returns once a frame has gone all the way, and so the flood before it has left the ring. */
static void drain(int wire, int markers)
{
	struct ethhdr marker[4] = { { .h_proto = htons(MARKER_TYPE) } };
	struct pollfd arrived = { .fd = markers, .events = POLLIN };

	send_frame(wire, marker, sizeof(marker));
	if (poll(&arrived, 1, PATIENCE_MILLISECONDS) != 1 ||
	    recv(markers, marker, sizeof(marker), 0) < 0)
		errx(2, "a marker was lost");
}

/* Moves to the far end, and returns a socket for whole frames there. */
static int enter_peer(void)
{
	AUTO_CLOSE const int namespace = open("/run/netns/peer", O_RDONLY);
	struct sockaddr_ll link = { .sll_family = AF_PACKET };
	int fd;

	if (setns(namespace, CLONE_NEWNET))
		err(2, "the namespace peer");
	fd = socket(AF_PACKET, SOCK_RAW, 0);
	link.sll_ifindex = (int)if_nametoindex("eth0");
	if (bind(fd, (struct sockaddr *)&link, sizeof(link)))
		err(2, "eth0 in peer");
	return fd;
}

int main(int argc, char **argv)
{
	const uint32_t packets = argc == 5 ? strtoul(argv[1], NULL, 10) : 0;
	const uint32_t sources = argc == 5 ? strtoul(argv[2], NULL, 10) : 0;
	const int markers = socket(AF_PACKET, SOCK_RAW, htons(MARKER_TYPE));
	struct ifreq target = { .ifr_name = "eth0" };
	struct packet first, packet;
	struct ends ends;
	uint64_t start;
	int wire;

	if (packets < VISITS || packets > PACKETS_MAX || !sources)
		errx(2, "usage: siege PACKETS SOURCES whole|fragments TUPLE");
	packet = first = packet_parse(argv[4]);
	if (!strcmp(argv[3], "fragments")) {
		packet.piece = LATER_FRAGMENT;
		packet.padding = 1392;
	}
	ends = open_server(&packet);
	if (ioctl(ends.listener, SIOCGIFHWADDR, &target))
		err(2, "eth0");
	wire = enter_peer();
	visit(&ends);
	start = bw_now();
	for (uint32_t sent = 1; sent <= packets; sent++) {
		struct frame *frame;

		packet.src = first.src + ((u128)(sent % sources) << (first.family == BW_IPV6) * 64);
		frame = packet_frame(&packet);
		memcpy(frame->bytes, target.ifr_hwaddr.sa_data, 6);
		send_frame(wire, frame->bytes, frame->length);
		if (sent % (packets / VISITS) == 0) {
			drain(wire, markers);
			visit(&ends);
		}
	}
	printf("%llu\n", (bw_now() - start) * 1000 / BW_SECOND);
	freeaddrinfo(ends.client);
	freeaddrinfo(ends.server);
	return 0;
}
