// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * `limits WORK ipv4|ipv6 PROCESSORS RATE` races the instance's one limit, of RATE UDP packets a
 * second for each host, against an LRU map. With 2 PROCESSORS, both send the same load at once, and
 * the time is what a packet takes on the first.
 */
#include <bpf/bpf.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/lookups/race.h"
#include "bench/xdp/lru.h"
#include "bench/xdp/senders.h"
#include "kernel/publish.h"
#include "limits/limiter.h"
#include "report/terminal.h"

#define PROCESSORS_MAX 2
#define ROUNDS 5
#define BATCH 200000
#define CHECKS 16
#define TURN_SECONDS 0.04

/* One processor, with a driver and a feed of its own. */
struct lane {
	struct contest contest;
	uint32_t packets;
};

static struct lane lanes[PROCESSORS_MAX];
static uint32_t processors;

static int load_lru(uint64_t rate)
{
	AUTO_FREE char *path =
		must_printf("%s/tests/bench/xdp/lru.bpf.o", getenv("BUILD") ?: "build");
	const struct lru_setup setup = { limiter_kernel_tick(), BW_SECOND / rate, BW_SECOND };
	struct bpf_object *object = must(bpf_object__open(path));

	bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &setup,
				   sizeof(setup));
	race_require(!bpf_object__load(object), "the LRU map loads");
	return bpf_program__fd(bpf_object__next_program(object, NULL));
}

static void pin_to(const struct lane *lane)
{
	cpu_set_t processor = { 0 };

	CPU_SET(lane - lanes, &processor);
	race_require(!sched_setaffinity(0, sizeof(processor), &processor),
		     "there are two processors");
}

static void *keep_busy(void *context)
{
	const struct lane *lane = context;

	pin_to(lane);
	contest_run(&lane->contest, lane->packets);
	return NULL;
}

/* The kernel is slow to start a run, so the second processor starts early and runs far longer. */
static double take_turn(int program)
{
	pthread_t second = 0;
	uint32_t packets;
	double ns;

	for (uint32_t i = 0; i < processors; i++)
		contest_select(&lanes[i].contest, program);
	packets = (uint32_t)(TURN_SECONDS / contest_time(&lanes->contest, BATCH));
	if (processors == 2) {
		lanes[1].packets = 5 * packets;
		race_require(!pthread_create(&second, NULL, keep_busy, &lanes[1]),
			     "a thread starts");
		usleep((useconds_t)(TURN_SECONDS * 1e6));
	}
	ns = contest_time(&lanes->contest, packets) * BW_SECOND;
	if (processors == 2)
		pthread_join(second, NULL);
	return ns;
}

/* Verdicts depend on the clock, so this checks only that the heavy are held and nobody else. */
static void check_verdicts(int program, const struct senders *senders)
{
	const bool heavy = senders->steady && senders->steady < 100;
	uint32_t dropped = 0;

	contest_select(&lanes->contest, program);
	contest_run(&lanes->contest, 10 * BATCH);
	for (uint32_t i = 0; i < CHECKS; i++)
		dropped += contest_run(&lanes->contest, BATCH) == XDP_DROP;
	race_require(heavy ? dropped > 0 : !dropped,
		     "each contender drops the heavy sources, and only those");
}

static void race_load(const char *work, const struct senders *senders,
		      const struct contender contenders[3])
{
	double ns[3][ROUNDS];

	for (uint32_t i = 0; i < processors; i++)
		senders_fill(&lanes[i].contest, senders);
	for (size_t i = 1; i < 3; i++)
		check_verdicts(contenders[i].program, senders);
	for (size_t turn = 0; turn < 3 * ROUNDS; turn++)
		ns[turn % 3][turn / 3] = take_turn(contenders[turn % 3].program);
	for (size_t i = 0; i < 3; i++)
		race_print(work, senders->name, contenders[i].name, ns[i], ROUNDS);
}

int main(int argc, char **argv)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	struct contender contenders[3];

	race_require(argc == 5, "it is given WORK, a family, PROCESSORS and RATE");
	processors = strcmp(argv[3], "2") ? 1 : 2;
	for (uint32_t i = 0; i < processors; i++) {
		lanes[i].contest.kind = strcmp(argv[2], "ipv6") ? FEED_IPV4 : FEED_IPV6;
		contest_open(&lanes[i].contest, &(struct vec){ 0 }, 0);
	}
	race_require(!instance_open(&instance, INSTANCE_WRITE, &terminal), "the limit is loaded");
	pin_to(lanes);
	contenders[0] = lanes->contest.contenders[0];
	contenders[1] = (struct contender){ "LRU hash map", load_lru(strtoul(argv[4], NULL, 10)) };
	contenders[2] = (struct contender){ "bloomwall",
					    published_program(&instance, BW_HOOK_MAIN, &terminal) };
	for (size_t load = 0; load < SENDER_LOADS; load++)
		race_load(argv[1], &sender_loads[load], contenders);
	return EXIT_OK;
}
