// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The XDP program's time a packet beside its peers', for one work:
 *
 *   costs WORK ipv4|ipv6|tuple COUNT    made-up hosts or tuples
 *   costs WORK ipv4|ipv6 LIST...        lists of prefixes
 *   costs WORK FEATURE COUNT            IPv4 hosts, with and without one of features[]
 *
 * $BLOOMWALL_BENCH_PEERS=0 leaves the peers out, for tuning.
 */
#include <ctype.h>
#include <stdlib.h>

#include "base/message.h"
#include "bench/lookups/race.h"
#include "bench/xdp/traffic.h"
#include "bans/live.h"
#include "lists/syntax.h"

#define POLICY_BANS 10000
#define POLICY_ALLOWED 100
#define POLICY_PREFIXES 10000
#define TRIE_HOSTS_MAX 1000000

/* At this rate the two instances agree on all of the packets that are compared. */
static void add_approximate(struct rig *rig, struct vec *lists)
{
	rig_add_bloomwall(rig, "bloomwall",
			  (struct load_request){ .lists = lists, .approx.rate = 1e-9 });
}

/* Each listed packet then costs a socket lookup. */
static void add_inbound(struct rig *rig, struct vec *lists)
{
	((struct list *)lists->items)->options.mode = BW_MODE_INBOUND;
	rig_add_bloomwall(rig, "bloomwall", (struct load_request){ .lists = lists });
}

static void ban_and_unban(void)
{
	const struct bw_flow flow = traffic_random(FEED_IPV4);
	struct ban ban = ban_of(entry_from_flow(&flow), BW_LIVE_BAN, BW_FOREVER);
	const struct vec bans = { &ban, 1, 1 };
	AUTO_INSTANCE struct instance instance = { 0 };
	struct live_ended ended;
	struct live_tally tally = { 0 };

	race_require(!instance_open(&instance, INSTANCE_WRITE) &&
			     !live_add(&instance, &bans, &tally) &&
			     !live_del(&instance, &bans, &ended) && !live_tidy(&instance),
		     "a ban comes and goes");
}

/* Features that IPv4 packets have no use for: IPv6 port rules, a text key, a ban that is gone. */
static void add_unused(struct rig *rig, struct vec *lists)
{
	struct list *list = traffic_list(lists, "unused", FEED_IPV6, POLICY_ALLOWED);

	ports_parse("tcp/22,25", &list->options);
	list_add_text(list, "key", strlen("key"), 1);
	rig_add_bloomwall(rig, "bloomwall", (struct load_request){ .lists = lists });
	list_free((struct list *)lists->items + --lists->count);
	ban_and_unban();
}

/* It sends to port 9, so the port rules are looked at and do not apply. */
static void add_port_rules(struct vec *lists)
{
	struct list *list = traffic_list(lists, "ports", FEED_IPV4, 0);

	ports_parse("tcp/22,25", &list->options);
	for (uint32_t line = 1; line <= POLICY_PREFIXES; line++) {
		const struct bw_flow flow = traffic_random(FEED_IPV4);
		const struct entry entry = entry_from_span(
			prefix_span(&flow.src, 16 + race_random() % 9, BW_IPV4), BW_IPV4);

		list_add(list, &entry, line);
	}
}

static void add_policy(struct rig *rig, struct vec *lists)
{
	AUTO_ALLOWANCES struct allowances allowlist = { 0 };
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	struct live_tally tally = { 0 };

	for (uint32_t i = 0; i < POLICY_BANS + POLICY_ALLOWED; i++) {
		const struct bw_flow flow = traffic_random(FEED_IPV4);

		if (i < POLICY_ALLOWED)
			allowances_add(&allowlist,
				       &(struct allowance){ entry_from_flow(&flow), BW_ALLOW_LISTED,
							    i, 0 },
				       "allow");
		else
			*vec_push(&bans, struct ban) = ban_of(entry_from_flow(&flow), BW_LIVE_BAN,
							      bw_now() + 3600 * BW_SECOND);
	}
	add_port_rules(lists);
	rig_add_bloomwall(rig, "bloomwall",
			  (struct load_request){ .lists = lists, .allowlist = &allowlist });
	list_free((struct list *)lists->items + --lists->count);
	race_require(!instance_open(&instance, INSTANCE_WRITE) &&
			     !live_add(&instance, &bans, &tally),
		     "the bans are added");
}

typedef void feature_adder(struct rig *rig, struct vec *lists);

static const struct {
	const char *name;
	feature_adder *add;
} features[] = {
	{ "policy", add_policy },
	{ "inbound", add_inbound },
	{ "approximate", add_approximate },
	{ "unused", add_unused },
};

static unsigned int peers_for(enum feed_shape shape, uint32_t count)
{
	if (!count)
		return PEER_TRIE;
	if (shape == FEED_TUPLE)
		return PEER_HASH | PEER_BLOOM;
	return PEER_XDP_FILTER | PEER_HASH | PEER_BLOOM |
	       (shape == FEED_IPV4 && count == TRIE_HOSTS_MAX ? PEER_TRIE : 0);
}

int main(int argc, char **argv)
{
	const bool alone = !strcmp(getenv("BLOOMWALL_BENCH_PEERS") ?: "", "0");
	AUTO_LISTS struct vec lists = { 0 };
	enum feed_shape shape;
	uint32_t count;
	struct rig rig;
	feature_adder *add_feature = NULL;

	race_require(argc > 3, "it is given WORK, a shape, and a count or lists");
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		if (!strcmp(argv[2], features[i].name))
			add_feature = features[i].add;
	shape = !strcmp(argv[2], "ipv6")  ? FEED_IPV6 :
		!strcmp(argv[2], "tuple") ? FEED_TUPLE :
					    FEED_IPV4;
	count = isdigit((unsigned char)*argv[3]) ? strtoul(argv[3], NULL, 10) : 0;
	if (count)
		traffic_list(&lists, "hosts", shape, count);
	else
		traffic_read(&lists, argc - 3, argv + 3);
	rig_open(&rig, shape, &lists, alone || add_feature ? 0 : peers_for(shape, count));
	rig_add_bloomwall(&rig, add_feature ? "our plain case" : "bloomwall",
			  (struct load_request){ .lists = &lists });
	if (add_feature)
		add_feature(&rig, &lists);
	for (enum traffic traffic = TRAFFIC_CLEAN; traffic <= TRAFFIC_FLOOD; traffic++) {
		traffic_fill(&rig, &lists, traffic);
		rig_race(&rig, argv[1], traffic_name(traffic));
	}
	if (!add_feature && (!count || count == TRIE_HOSTS_MAX)) {
		traffic_fill(&rig, &lists, TRAFFIC_WORST);
		rig_drop_peers(&rig);
		rig_race(&rig, argv[1], traffic_name(TRAFFIC_WORST));
	}
	rig_close(&rig);
	return EXIT_OK;
}
