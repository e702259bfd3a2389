// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Limits beside lists, bans and allowances, at XDP and tc, against the model on a stopped clock. */
#include <bpf/bpf.h>
#include <linux/pkt_cls.h>

#include "kernel/limiter.h"
#include "kernel/publish.h"
#include "limits/bans.h"
#include "report/terminal.h"
#include "support/generate.h"
#include "support/limits.h"
#include "support/model_limits.h"
#include "support/routing.h"

#define SENDERS 40
#define MILLISECOND ((int64_t)BW_SECOND / 1000)
#define HOUR (3600 * (int64_t)BW_SECOND)

static const char *const interfaces[] = { "wan0", "lan0" };
static const enum bw_hook hooks[] = { BW_HOOK_MAIN, BW_HOOK_INGRESS };

/* The limits that follow inherit the stopped clock, and so have no grace for its ticks. */
static void set_limits_on_stopped_clock(const struct vec *limits)
{
	AUTO_SLOTS struct slots slots = { 0 };
	AUTO_VEC struct vec first = LIMITS_OF("first traffic=all rate=0");

	testbed_set_limits(&first);
	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	slots_limiter(&slots)->clock.tick = 0;
	testbed_set_limits(limits);
}

static const char *maybe(uint64_t chance, const char *text)
{
	return one_in(chance) ? text : "";
}

/* Each rate divides its period, so that the model's arithmetic and the program's agree exactly. */
static struct limit random_limit(size_t index, const struct packet *senders, bool lean)
{
	static const char *const traffics[] = { "syn", "udp", "icmp", "fragments", "all", "all" };
	static const char *const rates[] = {
		"0",	"2/s",	   "30/m burst=3",	  "10/s burst=1",
		"20/s", "8kbit/s", "80kbit/s burst=2kbit"
	};
	static const char *const sharers[] = { "host", "host",	 "24,48",
					       "all",  "30,124", "destination" };
	struct limit limit;

	for (;;) {
		const struct packet *sender = &senders[random_below(SENDERS)];
		const char *protocol = sender->protocol == IPPROTO_TCP ? "tcp" : "udp";
		AUTO_FREE char *to = must_printf(" ports=%s/%u", protocol, sender->dst_port);
		AUTO_FREE char *from =
			must_printf(" source-ports=%s/0-%u", protocol, sender->src_port);
		AUTO_FREE char *text = must_printf(
			"l%zu traffic=%s rate=%s per=%s%s%s%s%s%s%s%s", index, random_of(traffics),
			random_of(rates), sharers[random_below(ARRAY_SIZE(sharers) - 2 * lean)],
			maybe(4, to), maybe(4, from), maybe(3, " ban=2s"), maybe(2, " regulars=1h"),
			maybe(4, " count-only=yes"), maybe(3, " bogons=yes"),
			lean ? "" : maybe(4, " interfaces=wan*"));

		if (!limit_parse(text, &limit))
			return limit;
	}
}

/* What the counters should read. */
struct expected {
	struct bw_count of_limit[BW_LIMITS_MAX];
	uint64_t dropped;
};

static void compare_packet(const struct policy *policy, struct model_limits *model,
			   const struct packet *packet, struct expected *expected)
{
	const char *interface = random_of(interfaces);
	const enum fate fate =
		model_judge_at(policy, packet, (struct crossing){ .interface = interface }).fate;
	const struct limit *limit =
		fate_drops(fate) ? NULL : model_limit(model, policy, packet, interface);
	const bool drops = fate_drops(fate) || (limit && !limit->count_only);

	if (testbed_drops_on(random_of(hooks), if_nametoindex(interface), packet) != drops)
		fail_msg(
			"the model has fate %d and the limit %s for %s, protocol %u, piece %d, %u options",
			fate, limit ? limit_describe(limit) : "none", packet_key(packet).text,
			packet->protocol, packet->piece, packet->options);
	expected->dropped += drops;
	if (limit && (drops || fate != COUNTED)) {
		struct bw_count *count =
			&expected->of_limit[limit - (const struct limit *)model->limits.items];

		*count = count_sum(*count, (struct bw_count){ 1, packet_frame(packet)->length });
	}
}

/* Returns how many packets the limits took. */
static uint64_t compare_counters(const struct model_limits *model, const struct expected *expected)
{
	AUTO_SNAPSHOT struct snapshot now = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	const struct limiter *limiter;
	uint64_t taken = 0;

	assert_int_equal(snapshot_take(&now, &terminal), 0);
	limiter = slots_limiter(&now.slots);
	for (uint32_t i = 0; i < limiter_count(limiter); i++) {
		const struct bw_count hits = limiter_hits(limiter, i, now.counts->of);
		const struct limit *own = limits_find(&model->limits, limiter->limit[i].name);
		const struct bw_count *wanted =
			&expected->of_limit[own - (const struct limit *)model->limits.items];

		if (hits.packets != wanted->packets || hits.bytes != wanted->bytes)
			fail_msg("%s counts %llu packets, and the model %llu", limit_describe(own),
				 hits.packets, wanted->packets);
		taken += hits.packets;
	}
	assert_int_equal(now.totals.dropped.packets, expected->dropped);
	limit_bans_read(limiter, &bans);
	assert_int_equal(bans.count, model_limit_bans(model));
	return taken;
}

/* It adds the live bans and allowances, but does not load the lists. */
static void make_policy(struct policy *policy, bool lean)
{
	AUTO_VEC struct vec live_rules = { 0 };

	testbed_del_all_live();
	if (lean) {
		generate_modes(policy, false);
	} else {
		generate_policy(policy);
		generate_routing(policy);
	}
	while (live_rules.count < 8) {
		const struct live_rule rule = generate_live_rule();

		if (!lean || !rule.rule.protocol)
			*vec_push(&live_rules, struct live_rule) = rule;
	}
	testbed_add_live(policy, &live_rules);
}

/* The lists are loaded at the start and half way. After that, once, more time passes than any
 * regular lasts. */
static uint64_t compare_policy(uint64_t seed, size_t packets)
{
	const bool lean = seed % 2;
	AUTO_MODEL_LIMITS struct model_limits model = { 0 };
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	struct packet senders[SENDERS];
	struct expected expected = { 0 };

	generate_start(seed);
	make_policy(&policy, lean);
	for (size_t i = 0; i < SENDERS; i++)
		senders[i] = generate_packet(&policy);
	for (size_t count = 1 + random_below(6); model.limits.count < count;) {
		const struct limit limit = random_limit(model.limits.count, senders, lean);

		*vec_push(&model.limits, struct limit) = limit;
	}
	set_limits_on_stopped_clock(&model.limits);
	expected.dropped = testbed_totals().dropped.packets;
	model.now = 2 * (int64_t)(1 + random_below(1ULL << 58));
	for (size_t i = 0; i < packets; i++) {
		if (i % (packets / 2) == 0) {
			testbed_load(&policy, NULL);
			slots_close(&slots);
			assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
		}
		model.now += i == packets * 3 / 4 ? 2 * HOUR : 0;
		model.now += one_in(4) ? (int64_t)random_below(40) * MILLISECOND : 0;
		slots_limiter(&slots)->clock.start = model.now;
		if (one_in(20))
			senders[random_below(SENDERS)] = generate_packet(&policy);
		compare_packet(&policy, &model, &senders[random_below(1 + random_below(SENDERS))],
			       &expected);
	}
	return compare_counters(&model, &expected);
}

static void limits_agree_with_the_model(void **state)
{
	const size_t rounds = sized(2, 6, 400), packets = sized(600, 3000, 10000);
	const uint64_t enough = rounds * packets / 100;
	uint64_t taken = 0, done = 0;

	(void)state;
	/* Random limits may take almost no packet, and so show nothing. Then it draws more. */
	while (done < rounds || (taken < enough && done < 4 * rounds)) {
		taken += compare_policy(++done, packets);
		testbed_set_limits(&(struct vec){ 0 });
	}
	assert_in_range(taken, enough, done * packets * 3 / 4);
}

static void a_frame_that_gro_has_merged_costs_all_its_packets(void **state)
{
	AUTO_VEC struct vec limits = LIMITS_OF("a traffic=all rate=100/s");
	const struct packet packet = packet_parse("tcp 198.51.100.9:1 -> 192.0.2.1:2");
	const struct frame *frame = packet_frame(&packet);
	const struct __sk_buff merged = { .gso_segs = 25 };
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame->bytes, .data_size_in = frame->length,
		    .ctx_in = &merged, .ctx_size_in = sizeof(merged));
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_CLOSE int program = -1;

	(void)state;
	testbed_del_all_live();
	TESTBED_LOAD(NULL, "203.0.113.7");
	set_limits_on_stopped_clock(&limits);
	assert_int_equal(instance_open(&instance, INSTANCE_WRITE, &terminal), 0);
	program = published_program(&instance, BW_HOOK_INGRESS, &terminal);
	for (int frames = 1; frames <= 5; frames++) {
		assert_int_equal(bpf_prog_test_run_opts(program, &run), 0);
		assert_int_equal(run.retval == TC_ACT_SHOT, frames == 5);
	}
}

static void the_tools_read_the_clock_of_the_program(void **state)
{
	AUTO_VEC struct vec limits = LIMITS_OF("trap traffic=all rate=0 ban=1h"), bans = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	const struct limit_ban *ban;
	uint64_t before;

	(void)state;
	testbed_set_limits(&(struct vec){ 0 });
	testbed_set_limits(&limits);
	before = bw_now();
	assert_true(testbed_drops_key("198.51.100.9"));
	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	limit_bans_read(slots_limiter(&slots), &bans);
	assert_int_equal(bans.count, 1);
	ban = bans.items;
	assert_in_range(ban->until, before + HOUR - 5 * BW_SECOND, bw_now() + HOUR + 5 * BW_SECOND);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(limits_agree_with_the_model),
		cmocka_unit_test(a_frame_that_gro_has_merged_costs_all_its_packets),
		cmocka_unit_test(the_tools_read_the_clock_of_the_program),
	};

	return cmocka_run_group_tests(tests, routing_setup, NULL);
}
