// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The XDP program's time a packet beside its peers', for one work:
 *
 *   costs WORK ipv4|ipv6|tuple COUNT LISTS    made-up hosts or tuples, in that many lists
 *   costs WORK ipv4|ipv6 FILE...              lists of prefixes
 *   costs WORK ordinary FILE...               IPv4 hosts and prefixes, with allowed hosts and bans
 *   costs WORK approximate COUNT RATE         IPv4 hosts as Bloom bits alone
 *   costs WORK inbound|ports COUNT            IPv4 hosts, with and without that feature
 *
 * $BLOOMWALL_BENCH_PEERS=0 leaves the peers out, for tuning. With $BLOOMWALL_BENCH_SPLIT=1 too,
 * each load runs again with its IP headers beyond the linear area.
 */
#include <ctype.h>
#include <stdlib.h>

#include "bans/live.h"
#include "bench/lookups/race.h"
#include "bench/xdp/traffic.h"
#include "lists/syntax.h"
#include "report/terminal.h"

#define ORDINARY_BANS 2000
#define ORDINARY_ALLOWED 40
#define PORT_RULES 10000
#define XDP_FILTER_HOSTS_MAX 100000

struct work {
	const char *name;
	struct contest contest;
	struct vec lists;
	bool alone;
};

static void open_peers(struct work *work, unsigned int peers)
{
	contest_open(&work->contest, &work->lists, work->alone ? 0 : peers);
}

static void add_bloomwall(struct work *work, const char *name)
{
	contest_add_bloomwall(&work->contest, name, (struct load_request){ .lists = &work->lists });
}

static void race_split(struct work *work, enum traffic traffic)
{
	AUTO_FREE char *load = must_printf("%s, split", traffic_name(traffic));

	work->contest.split = true;
	contest_race(&work->contest, work->name, load);
	work->contest.split = false;
}

static void race_loads(struct work *work, enum traffic last)
{
	for (enum traffic traffic = TRAFFIC_CLEAN; traffic <= last; traffic++) {
		traffic_fill(&work->contest, &work->lists, traffic);
		if (traffic == TRAFFIC_WORST)
			contest_drop_peers(&work->contest);
		contest_race(&work->contest, work->name, traffic_name(traffic));
		if (work->alone && getenv("BLOOMWALL_BENCH_SPLIT"))
			race_split(work, traffic);
	}
}

static void make_up_lists(struct work *work, uint32_t count, uint32_t lists)
{
	for (uint32_t i = 0; i < lists; i++) {
		AUTO_FREE char *name = must_printf("hosts%u", i);

		traffic_list(&work->lists, name, work->contest.kind, (count + i) / lists);
	}
}

static void race_hosts(struct work *work, uint32_t count, uint32_t lists)
{
	const bool xdp_filter = work->contest.kind != FEED_TUPLE && count <= XDP_FILTER_HOSTS_MAX;

	make_up_lists(work, count, lists);
	open_peers(work, PEER_HASH | PEER_BLOOM | (xdp_filter ? PEER_XDP_FILTER : 0));
	add_bloomwall(work, "bloomwall");
	race_loads(work, TRAFFIC_FLOOD);
}

static void race_prefixes(struct work *work)
{
	open_peers(work, PEER_TRIE);
	add_bloomwall(work, "bloomwall");
	race_loads(work, TRAFFIC_FLOOD);
}

static void ban_all(const struct list *list)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	struct live_tally tally = { 0 };

	for (struct list_cursor at = { 0 }; list_next(list, &at);)
		*vec_push(&bans, struct ban) = (struct ban){ .entry = at.entry,
							     .list = BW_LIVE_BAN,
							     .until = bw_now() + 3600 * BW_SECOND,
							     .owner = "",
							     .note = "" };
	race_require(!instance_open(&instance, INSTANCE_WRITE, &terminal) &&
			     !live_add(&instance, &bans, &tally, NULL, &terminal),
		     "the bans are added");
}

/* The last list is the bans, which the peers keep with their hosts. */
static void race_ordinary(struct work *work)
{
	const struct list *bans = traffic_list(&work->lists, "bans", FEED_IPV4, ORDINARY_BANS);
	const struct vec lists = { work->lists.items, work->lists.count - 1, 0 };
	AUTO_ALLOWANCES struct allowances allowlist = { 0 };

	for (uint32_t i = 0; i < ORDINARY_ALLOWED; i++) {
		const struct bw_flow flow = traffic_random(FEED_IPV4);

		allowances_add(&allowlist,
			       &(struct allowance){ entry_from_flow(&flow), BW_ALLOW_LISTED, i, 0 },
			       "allow");
	}
	open_peers(work, PEER_HASH | PEER_BLOOM | PEER_TRIE_TOO);
	contest_add_bloomwall(&work->contest, "bloomwall",
			      (struct load_request){ .lists = &lists, .allowlist = &allowlist });
	ban_all(bans);
	race_loads(work, TRAFFIC_WORST);
}

static void race_approximate(struct work *work, uint32_t count, double rate)
{
	work->contest.rate = rate;
	make_up_lists(work, count, 1);
	open_peers(work, PEER_BLOOM_ALONE);
	contest_add_bloomwall(&work->contest, "bloomwall",
			      (struct load_request){ .lists = &work->lists, .approx.rate = rate });
	race_loads(work, TRAFFIC_FLOOD);
}

/* The packets go to port 9, so the port rules are looked at and do not apply. */
static void add_port_rules(struct vec *lists)
{
	struct list *list = traffic_list(lists, "ports", FEED_IPV4, 0);

	ports_parse("tcp/22,25", &list->options);
	for (uint32_t line = 1; line <= PORT_RULES; line++) {
		const struct bw_flow flow = traffic_random(FEED_IPV4);
		const struct entry entry = entry_from_span(
			prefix_span(&flow.src, 16 + race_random() % 9, BW_IPV4), BW_IPV4);

		list_add(list, &entry, line);
	}
}

static void race_feature(struct work *work, bool inbound, uint32_t count)
{
	make_up_lists(work, count, 1);
	open_peers(work, 0);
	add_bloomwall(work, "our plain case");
	if (inbound)
		((struct list *)work->lists.items)->options.mode = BW_MODE_INBOUND;
	else
		add_port_rules(&work->lists);
	add_bloomwall(work, "bloomwall");
	if (!inbound)
		list_free((struct list *)work->lists.items + --work->lists.count);
	race_loads(work, TRAFFIC_FLOOD);
}

int main(int argc, char **argv)
{
	struct work work = { .alone = !strcmp(getenv("BLOOMWALL_BENCH_PEERS") ?: "", "0") };
	const char *kind, *detail;
	uint32_t count;

	race_require(argc > 3, "it is given WORK, a kind, and a count or lists");
	work.name = argv[1];
	kind = argv[2];
	detail = argv[4] ?: "1";
	work.contest.kind = !strcmp(kind, "ipv6")  ? FEED_IPV6 :
			    !strcmp(kind, "tuple") ? FEED_TUPLE :
						     FEED_IPV4;
	count = isdigit((unsigned char)*argv[3]) ? strtoul(argv[3], NULL, 10) : 0;
	if (!count)
		traffic_read(&work.lists, argc - 3, argv + 3);
	if (!strcmp(kind, "ordinary"))
		race_ordinary(&work);
	else if (!strcmp(kind, "approximate"))
		race_approximate(&work, count, strtod(detail, NULL));
	else if (!strcmp(kind, "inbound") || !strcmp(kind, "ports"))
		race_feature(&work, !strcmp(kind, "inbound"), count);
	else if (count)
		race_hosts(&work, count, strtoul(detail, NULL, 10));
	else
		race_prefixes(&work);
	contest_close(&work.contest);
	lists_free(&work.lists);
	return EXIT_OK;
}
