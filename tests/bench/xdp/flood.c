// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * `flood WORK PACKETS LIST NAME=INTERFACE...` sends packets from the hosts of LIST, which is
 * loaded, out of each interface in turns. It makes them on the veth pair feed0 and feed1. The far
 * ends drop them on this processor, so the time that it prints is that of sending and dropping
 * together. With ipv4 or ipv6 for LIST, it sends each load of senders.h instead.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <ifaddrs.h>
#include <linux/if_link.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "bench/lookups/race.h"
#include "bench/xdp/senders.h"
#include "bench/xdp/traffic.h"
#include "report/terminal.h"

#define ROUNDS 10
#define FIRST_INTERFACE 4

/* The packets that found the far end's ring full. */
static uint32_t count_lost(const char *interface)
{
	struct ifaddrs *all;
	uint32_t lost = 0;

	race_require(!getifaddrs(&all), "the interfaces can be listed");
	for (const struct ifaddrs *one = all; one; one = one->ifa_next)
		if (one->ifa_data && !strcmp(one->ifa_name, interface))
			lost = ((const struct rtnl_link_stats *)one->ifa_data)->tx_dropped;
	freeifaddrs(all);
	return lost;
}

/* Returns the nanoseconds a packet. */
static double flood(const struct contest *contest, const char *interface, uint32_t packets)
{
	const struct bpf_devmap_val out = { if_nametoindex(interface),
					    { contest_program(contest, "vary") } };
	const struct sockaddr_ll to = { .sll_family = AF_PACKET,
					.sll_ifindex = (int)if_nametoindex("feed0") };
	const int fan = bpf_object__find_map_fd_by_name(contest->object, "fan");
	AUTO_CLOSE const int sender = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	uint8_t frame[FRAME_BYTES];
	uint64_t start;

	for (uint32_t copy = 0; copy < FEED_COPIES; copy++)
		race_require(!bpf_map_update_elem(fan, &copy, &out, 0),
			     "each interface takes XDP frames");
	contest_frame(contest->kind, frame);
	start = bw_now();
	for (uint32_t sent = 0; sent < packets; sent += FEED_COPIES)
		while (sendto(sender, frame, sizeof(frame), 0, (const struct sockaddr *)&to,
			      sizeof(to)) < 0)
			race_require(errno == ENOBUFS && !sched_yield(), "feed0 takes packets");
	return (double)(bw_now() - start) / packets;
}

/* A sender that runs ahead of ksoftirqd overflows the ring, and such a round would look fast. */
static double flood_without_loss(const struct contest *contest, const char *interface,
				 uint32_t packets)
{
	for (int tries = 0;; tries++) {
		const uint32_t lost = count_lost(interface);
		const double ns = flood(contest, interface, packets);

		if (count_lost(interface) - lost <= packets / 200)
			return ns;
		race_require(tries < ROUNDS, "the far end takes what is sent");
	}
}

/* Takes main()'s arguments. */
static void race_interfaces(const struct contest *contest, const char *load, int argc, char **argv)
{
	const uint32_t packets = strtoul(argv[2], NULL, 10) / ROUNDS;
	const int count = argc - FIRST_INTERFACE;
	char **const pairs = argv + FIRST_INTERFACE;
	double ns[CONTENDERS_MAX][ROUNDS];

	for (int turn = 0; turn < count * ROUNDS; turn++) {
		const char *equals = must(strchr(pairs[turn % count], '='));

		ns[turn % count][turn / count] = flood_without_loss(contest, equals + 1, packets);
	}
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *name = must(strndup(pairs[i], strcspn(pairs[i], "=")));

		race_print(argv[1], load, name, ns[i], ROUNDS);
	}
}

int main(int argc, char **argv)
{
	AUTO_LISTS struct vec lists = { 0 };
	struct contest contest = { .kind = FEED_IPV4 };

	race_require(argc > FIRST_INTERFACE && argc <= FIRST_INTERFACE + CONTENDERS_MAX,
		     "it is given its arguments");
	if (!strcmp(argv[3], "ipv6"))
		contest.kind = FEED_IPV6;
	else if (strcmp(argv[3], "ipv4") != 0)
		traffic_read(&lists, 1, argv + 3);
	contest_open(&contest, &lists, 0);
	race_require(!bpf_xdp_attach((int)if_nametoindex("feed1"),
				     contest_program(&contest, "fan_out"), 0, NULL),
		     "feed1 takes XDP");
	if (lists.count) {
		traffic_fill(&contest, &lists, TRAFFIC_FLOOD);
		race_interfaces(&contest, "flood", argc, argv);
	}
	for (size_t load = 0; !lists.count && load < SENDER_LOADS; load++) {
		senders_fill(&contest, &sender_loads[load]);
		race_interfaces(&contest, sender_loads[load].name, argc, argv);
	}
	contest_close(&contest);
	return EXIT_OK;
}
