// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bench/xdp/senders.h"

#include "bench/lookups/race.h"
#include "bench/xdp/traffic.h"

#define STEADY_MAX 30000

const struct senders sender_loads[SENDER_LOADS] = {
	{ "50 heavy", 50, 0 },
	{ "30,000 clients", STEADY_MAX, 0 },
	{ "forged", 0, 100 },
	{ "half forged, half 50 heavy", 50, 50 },
};

void senders_fill(struct contest *contest, const struct senders *senders)
{
	static struct bw_flow steady[STEADY_MAX];

	for (size_t i = 0; i < STEADY_MAX && !steady[i].src.word[0]; i++)
		steady[i] = traffic_random(contest->kind);
	for (uint32_t i = 0; i < FEED_SOURCES; i++) {
		const struct bw_flow flow = race_random() % 100 < senders->forged ?
						    traffic_random(contest->kind) :
						    steady[race_random() % senders->steady];

		contest_set_source(contest, i, &flow);
	}
}
