// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * `egress_send WORK LISTED BARE NAME=INTERFACE...` sends frames to random destinations, and prints
 * how much longer one takes on each INTERFACE, which must refuse the address LISTED, than on BARE.
 */
#include <arpa/inet.h>
#include <linux/if_packet.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "bench/lookups/race.h"

#define ROUNDS 3
#define TURNS 501
#define BATCH 256
#define FIRST_INTERFACE 4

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

static double thread_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* A batch ends early at the rare destination that is listed. */
static double time_frame(int sender)
{
	double start;
	int sent;

	for (size_t i = 0; i < BATCH; i++)
		frames[i].ip.daddr = race_random();
	start = thread_nanoseconds();
	sent = sendmmsg(sender, messages, BATCH, 0);
	return (thread_nanoseconds() - start) / abs(sent);
}

static bool reaches(int sender, const char *address)
{
	frames[0].ip.daddr = inet_addr(address);
	return sendmmsg(sender, messages, 1, 0) == 1;
}

static int by_value(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Sending costs ten times what filtering does, and drifts. Hence the median of close pairs. */
static double time_added(int sender, int bare)
{
	double added[TURNS];

	for (size_t turn = 0; turn < TURNS; turn++)
		added[turn] = time_frame(sender) - time_frame(bare);
	qsort(added, TURNS, sizeof(*added), by_value);
	return added[TURNS / 2];
}

int main(int argc, char **argv)
{
	AUTO_CLOSE int bare = -1;

	race_require(argc > FIRST_INTERFACE, "it is given its arguments");
	make_frames();
	bare = open_sender(argv[3]);
	for (int i = FIRST_INTERFACE; i < argc; i++) {
		const char *name = strsep(&argv[i], "=");
		AUTO_CLOSE const int sender = open_sender(must(argv[i]));
		double ns[ROUNDS];

		race_require(reaches(sender, "192.0.2.2") && !reaches(sender, argv[2]) &&
				     reaches(bare, argv[2]),
			     "each filter stops the listed address alone");
		for (size_t round = 0; round < ROUNDS; round++)
			ns[round] = time_added(sender, bare);
		race_print(argv[1], "clean", name, ns, ROUNDS);
	}
	return 0;
}
