// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * `egress_send WORK LISTED NAME=INTERFACE...` sends frames to random destinations out of each
 * interface in turns, and prints the time of one. All but "empty" must refuse the address LISTED.
 */
#include <arpa/inet.h>
#include <linux/if_packet.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <stdlib.h>

#include "base/memory.h"
#include "bench/lookups/race.h"
#include "filter/platform.h"

#define ROUNDS 200
#define BATCH 256
#define FRAMES (16 * BATCH)
#define FIRST_INTERFACE 3

struct __attribute__((packed)) frame {
	struct ethhdr ethernet;
	struct iphdr ip;
	struct udphdr udp;
	char payload[22];
};

static struct frame frames[BATCH];
static struct iovec pieces[BATCH];
static struct mmsghdr messages[BATCH];

static void make_frames(void)
{
	for (size_t i = 0; i < BATCH; i++) {
		frames[i] = (struct frame){
			.ethernet.h_proto = htons(ETH_P_IP),
			.ip = { .version = 4,
				.ihl = 5,
				.tot_len = htons(sizeof(*frames) - ETH_HLEN),
				.ttl = 64,
				.protocol = IPPROTO_UDP,
				.saddr = inet_addr("192.0.2.1") },
			.udp = { .source = htons(40000), .dest = htons(443) },
		};
		pieces[i] = (struct iovec){ &frames[i], sizeof(*frames) };
		messages[i].msg_hdr = (struct msghdr){ .msg_iov = &pieces[i], .msg_iovlen = 1 };
	}
}

static int open_sender(const char *interface)
{
	const struct sockaddr_ll own = { .sll_family = AF_PACKET,
					 .sll_ifindex = (int)if_nametoindex(interface) };
	const int sender = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);

	race_require(!bind(sender, (const struct sockaddr *)&own, sizeof(own)),
		     "each interface is there");
	return sender;
}

/* A batch ends early at the rare destination that is listed. */
static double time_round(int sender)
{
	uint64_t spent = 0, sent = 0;

	while (sent < FRAMES) {
		uint64_t start;

		for (size_t i = 0; i < BATCH; i++)
			frames[i].ip.daddr = htonl(1 + random());
		start = bw_now();
		sent += abs(sendmmsg(sender, messages, BATCH, 0));
		spent += bw_now() - start;
	}
	return (double)spent / (double)sent;
}

int main(int argc, char **argv)
{
	const int count = argc - FIRST_INTERFACE;
	char **names = argv + FIRST_INTERFACE;
	static double ns[CONTENDERS_MAX][ROUNDS];
	int senders[CONTENDERS_MAX];

	race_require(count > 0 && count <= CONTENDERS_MAX, "it is given its arguments");
	make_frames();
	for (int i = 0; i < count; i++) {
		char *interface = names[i];

		strsep(&interface, "=");
		senders[i] = open_sender(must(interface));
		frames[0].ip.daddr = inet_addr("192.0.2.2");
		race_require(sendmmsg(senders[i], messages, 1, 0) == 1,
			     "an unlisted address is reached");
		frames[0].ip.daddr = inet_addr(argv[2]);
		race_require((sendmmsg(senders[i], messages, 1, 0) == 1) ==
				     !strcmp(names[i], "empty"),
			     "a listed address is not reached");
	}
	for (int turn = 0; turn < count * ROUNDS; turn++)
		ns[turn % count][turn / count] = time_round(senders[turn % count]);
	for (int i = 0; i < count; i++)
		race_print(argv[1], "clean", names[i], ns[i], ROUNDS);
	return 0;
}
