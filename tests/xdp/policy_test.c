// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Flows, list options, allowances and live bans: XDP, the lookup, `test` and `why` as the model. */
#include <netdb.h>
#include <unistd.h>

#include "report/terminal.h"
#include "support/generate.h"
#include "support/testbed.h"
#include "image/lookup.h"

#define KEYS_FILE "/run/keys"

/* XDP takes another path while no tuple is banned, hence @flows. */
static void change_holds(struct policy *policy, size_t added, bool flows, uint64_t until)
{
	AUTO_VEC struct vec fresh = { 0 }, ended = { 0 };
	const struct live_rule *old = policy->live_rules.items;

	while (added--) {
		struct live_rule live_rule = generate_live_rule();

		if (!flows)
			live_rule.rule = generate_addresses();
		if (policy->live_rules.count && one_in(3))
			live_rule.rule = old[random_below(policy->live_rules.count)].rule;
		live_rule.until = until ?: live_rule.until;
		*vec_push(&fresh, struct live_rule) = live_rule;
	}
	testbed_add_live(policy, &fresh);
	if (until)
		return;
	vec_for_each(old, &policy->live_rules)
		if (one_in(6))
			*vec_push(&ended, struct live_rule) = *old;
	testbed_del_live(policy, &ended);
}

/* The bans come first, so they also have to outlast a load. Some expire with no writer about. */
static void load_random_policy(struct policy *policy, uint64_t seed)
{
	const bool flows = seed / 2 % 2 == 0;
	uint64_t soon;

	testbed_del_all_live();
	generate_start(seed);
	for (size_t round = 0; round < seed % 3; round++)
		change_holds(policy, 12, flows, 0);
	soon = bw_now() + sized(400, 60, 60) * BW_SECOND / 1000;
	change_holds(policy, seed % 2 * 6, flows, soon);
	generate_lists(policy, seed % 5 < 2, 20);
	generate_policy(policy);
	testbed_load(policy, NULL);
	sleep_until(seed % 2 ? soon : 0);
}

static void compare_lookup(const struct policy *policy, size_t count)
{
	AUTO_SLOTS struct slots slots = { 0 };

	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	while (count--) {
		const struct packet query = generate_query(policy);
		const struct judgement expected = model_judge(policy, &query);
		const struct bw_flow flow = packet_query(&query);
		const struct bw_verdict verdict = filter_lookup(&slots.filter, &flow);

		if (bw_outcome_drops(verdict.outcome) != fate_drops(expected.fate) ||
		    verdict.list != expected.list)
			fail_msg("the lookup is wrong about %s", packet_key(&query).text);
	}
}

static void xdp_and_the_lookup_agree_with_the_model(void **state)
{
	(void)state;
	for (size_t seed = 0; seed < sized(6, 60, 600); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		load_random_policy(&policy, seed);
		testbed_compare(&policy, generate_packet, sized(1000, 8000, 20000));
		compare_lookup(&policy, sized(300, 2000, 5000));
	}
}

/* Whether the next line of @output, in JSON, has the model's verdict and list. */
static bool says_as_the_model(FILE *output, const struct policy *policy, const struct packet *query)
{
	const struct judgement expected = model_judge(policy, query);
	AUTO_FREE char *line = NULL,
		       *wanted = must_printf(
			       expected.list ?
				       "\"verdict\":\"%s\",\"list\":\"list%u\",\"count_only\":%s" :
				       "\"verdict\":\"%s\",\"list\":null",
			       fate_drops(expected.fate) ? "blocked" : "clear", expected.list,
			       expected.fate == COUNTED ? "true" : "false");
	size_t capacity = 0;

	assert_true(getline(&line, &capacity, output) > 0);
	if (!strstr(line, wanted))
		print_error("expected %s in %s", wanted, line);
	return strstr(line, wanted);
}

static void compare_test_command(const struct policy *policy, size_t count)
{
	AUTO_FREE struct packet *queries = must_calloc(count, sizeof(*queries));
	FILE *file = must(fopen(KEYS_FILE, "we"));

	for (size_t i = 0; i < count; i++) {
		queries[i] = generate_query(policy);
		fprintf(file, "%s\n", packet_key(&queries[i]).text);
	}
	fclose(file);
	file = must(popen("bloomwall test --json - <" KEYS_FILE, "re"));
	for (size_t i = 0; i < count; i++)
		assert_true(says_as_the_model(file, policy, &queries[i]));
	assert_in_range(WEXITSTATUS(pclose(file)), 0, 1);
}

/* A drop is also explained: by an entry of the model's list that applies, or by a ban. */
static void compare_why_command(const struct policy *policy)
{
	const struct packet query = generate_query(policy);
	const struct judgement expected = model_judge(policy, &query);
	AUTO_FREE char *command =
		must_printf("bloomwall why --json '%s' 2>/dev/null", packet_key(&query).text);
	AUTO_FREE char *reason = must_printf("{\"list\":\"list%u\",\"entry\"", expected.list);
	FILE *output = must(popen(command, "re"));
	static char text[1 << 16];

	text[fread(text, 1, sizeof(text) - 1, output)] = '\0';
	assert_int_equal(WEXITSTATUS(pclose(output)), !fate_drops(expected.fate));
	output = must(fmemopen(text, strlen(text), "r"));
	assert_true(says_as_the_model(output, policy, &query));
	fclose(output);
	if (expected.list)
		assert_non_null(strstr(strstr(text, reason) ?: "", "\"applies\":true"));
	if (expected.fate == BANNED)
		assert_non_null(strstr(text, "\"kind\":\"ban\""));
}

static void test_and_why_agree_with_the_model(void **state)
{
	(void)state;
	for (size_t seed = 1001; seed < 1001 + sized(1, 12, 100); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		load_random_policy(&policy, seed);
		compare_test_command(&policy, sized(300, 3000, 3000));
		for (size_t i = 0; i < sized(2, 40, 100); i++)
			compare_why_command(&policy);
	}
}

static void ban(struct policy *policy, const char *entry, const char *owner, uint64_t until)
{
	struct live_rule one = { .until = until, .owner = owner };

	assert_true(rule_parse(entry, &one.rule));
	if (until)
		testbed_add_live(policy, &(struct vec){ &one, 1, 1 });
	else
		testbed_del_live(policy, &(struct vec){ &one, 1, 1 });
}

static int start_empty(void **state)
{
	(void)state;
	testbed_del_all_live();
	TESTBED_LOAD(NULL, "192.0.2.255");
	return 0;
}

static void a_ban_ends_by_itself_and_adding_again_only_extends_it(void **state)
{
	const uint64_t soon = bw_now() + sized(4, 1, 1) * BW_SECOND;
	AUTO_POLICY struct policy policy = { 0 };
	bool held;

	(void)state;
	ban(&policy, "203.0.113.1", "", soon);
	ban(&policy, "198.51.100.0/24", "", soon);
	held = testbed_drops_key("203.0.113.1") && testbed_drops_key("198.51.100.9");
	assert_true(held || bw_now() > soon);
	ban(&policy, "203.0.113.2", "", BW_FOREVER);
	ban(&policy, "203.0.113.2", "", soon);
	ban(&policy, "203.0.113.3", "", soon);
	ban(&policy, "203.0.113.3", "", BW_FOREVER);
	sleep_until(soon);
	assert_false(testbed_drops_key("203.0.113.1"));
	assert_false(testbed_drops_key("198.51.100.9"));
	assert_true(testbed_drops_key("203.0.113.2"));
	assert_true(testbed_drops_key("203.0.113.3"));
}

/* The table moves to larger maps as it grows, and is given back when it empties. */
static void bans_hold_while_the_live_table_grows(void **state)
{
	static const size_t counts[] = { 500, 5000, 20000, 45000, 150000 };
	size_t banned = 0;

	(void)state;
	for (size_t step = 0; step < ARRAY_SIZE(counts); step++) {
		AUTO_VEC struct vec bans = { 0 };

		for (; banned < counts[step]; banned++) {
			const struct bw_flow host = { .src = { { 0x2d000000 + 2 * banned } } };

			*vec_push(&bans, struct ban) =
				ban_of(entry_from_flow(&host), BW_LIVE_BAN, BW_FOREVER);
		}
		assert_int_equal(testbed_add_bans(&bans), bans.count);
		assert_true(testbed_slot_bytes(BW_SLOT_LIVE) > banned * BW_LINE_BYTES);
		for (size_t i = 0; i < 2 * banned; i += sized(301, 1, 1))
			assert_int_equal(testbed_drops(&(struct packet){ .src = 0x2d000000 + i }),
					 !(i % 2));
	}
	testbed_del_all_live();
	assert_true(testbed_slot_bytes(BW_SLOT_LIVE) < 512 << 10);
	assert_false(testbed_drops(&(struct packet){ .src = 0x2d000000 }));
}

static bool drops_icmpv6(const char *source, uint8_t type)
{
	struct packet packet = packet_parse(source);

	packet.protocol = IPPROTO_ICMPV6;
	packet.icmp_type = type;
	packet.options = 1; /* MLD has a router alert */
	return testbed_drops(&packet);
}

static void dhcp_and_mld_pass_every_list_and_open_nothing_else(void **state)
{
	(void)state;
	TESTBED_LOAD(&(struct list_options){ .bogons = true }, "0.0.0.0/8", "203.0.113.7",
		     "fe80::/10", "2001:db8::7");
	assert_false(testbed_drops_key("udp 203.0.113.7:67 -> 192.0.2.1:68"));
	assert_false(testbed_drops_key("udp [2001:db8::7]:547 -> [2001:db8:1::1]:546"));
	assert_true(testbed_drops_key("udp 203.0.113.7:67 -> 192.0.2.1:53"));
	assert_true(testbed_drops_key("udp 203.0.113.7:67 -> 192.0.2.1:67"));
	assert_true(testbed_drops_key("tcp 203.0.113.7:67 -> 192.0.2.1:68"));

	assert_false(testbed_drops_key("udp 0.0.0.0:68 -> 255.255.255.255:67"));
	assert_false(testbed_drops_key("udp [fe80::1]:546 -> [ff02::1:2]:547"));
	assert_true(testbed_drops_key("udp 203.0.113.7:68 -> 192.0.2.1:67"));
	assert_true(testbed_drops_key("udp 0.0.0.0:68 -> 255.255.255.255:53"));

	assert_false(drops_icmpv6("fe80::1", 130) || drops_icmpv6("fe80::1", 143));
	assert_true(drops_icmpv6("fe80::1", 128));
	assert_true(drops_icmpv6("2001:db8::7", 130));
}

/* @key is a tuple, or for a ping two addresses with its identifier as the source port. */
static struct packet ping_or_udp(const char *key, bool ping, bool leaves)
{
	struct packet packet = packet_parse(key);

	if (ping) {
		packet.protocol = packet.family == BW_IPV4 ? IPPROTO_ICMP : IPPROTO_ICMPV6;
		packet.icmp_type = packet.family == BW_IPV4 ? 8 * leaves : 129 - leaves;
	}
	if (leaves)
		packet = (struct packet){ .src = packet.dst,
					  .dst = packet.src,
					  .family = packet.family,
					  .protocol = packet.protocol,
					  .icmp_type = packet.icmp_type,
					  .src_port = ping ? packet.src_port : packet.dst_port,
					  .dst_port = packet.src_port };
	return packet;
}

static void an_inbound_list_passes_udp_and_echo_replies_only_to_what_went_out(void **state)
{
	static const char *const replies[][2] = {
		{ "udp 203.0.113.7:53 -> 192.0.2.1:123", "udp 203.0.113.7:54 -> 192.0.2.1:123" },
		{ "udp [2001:db8::7]:53 -> [2001:db8:1::1]:40000",
		  "udp [2001:db8::7]:53 -> [2001:db8:1::2]:40000" },
	};
	const struct list_options inbound = { .mode = BW_MODE_INBOUND };

	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(replies); i++) {
		const struct packet reply = ping_or_udp(replies[i / 2][0], i % 2, false);
		const struct packet request = ping_or_udp(replies[i / 2][0], i % 2, true);
		const struct packet other = ping_or_udp(replies[i / 2][1], i % 2, false);

		TESTBED_LOAD(NULL, "203.0.113.0/24", "2001:db8::7");
		assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
		TESTBED_LOAD(&inbound, "203.0.113.0/24", "2001:db8::7");
		assert_true(testbed_drops(&reply));
		assert_true(testbed_drops(&reply));
		assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
		assert_false(testbed_drops(&reply));
		assert_false(testbed_drops_at(BW_HOOK_INGRESS, &reply));
		assert_true(testbed_drops(&other));
		TESTBED_LOAD(NULL, "203.0.113.0/24", "2001:db8::7");
		assert_true(testbed_drops(&reply));
		TESTBED_LOAD(&inbound, "203.0.113.7", "2001:db8::/64");
		assert_false(testbed_drops(&reply));
	}
}

/* Tuple @i of a series that differs in every field. */
static struct packet nth_tuple(size_t i)
{
	const enum bw_family family = i / 2 % 2;
	const u128 base = family == BW_IPV4 ? 0x2d000000 : (u128)0x20010db8 << 96;

	return (struct packet){ .src = base + i / 64,
				.dst = base + i / 16 % 4,
				.family = family,
				.protocol = i / 4 % 2 ? IPPROTO_TCP : IPPROTO_UDP,
				.src_port = 1000 + i / 8 % 2,
				.dst_port = 443 + i % 2 };
}

static bool tuple_is_listed(size_t i)
{
	return __builtin_parityll(i);
}

static void full_tuples_are_exact_in_their_millions(void **state)
{
	const size_t count = sized(2000, 200000, 6000000);
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_LISTS struct vec lists = { 0 };

	(void)state;
	policy_add_list(&policy, "tuples");
	testbed_lists(&policy, &lists);
	for (size_t i = 0; i < count; i++) {
		const struct packet tuple = nth_tuple(i);
		const struct bw_flow flow = packet_query(&tuple);
		const struct entry entry = entry_from_flow(&flow);

		if (tuple_is_listed(i))
			list_add(lists.items, &entry, i);
	}
	testbed_load(&policy, &lists);
	for (size_t i = 0; i < count; i++) {
		const struct packet tuple = nth_tuple(i);

		assert_int_equal(testbed_drops(&tuple), tuple_is_listed(i));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(xdp_and_the_lookup_agree_with_the_model),
		cmocka_unit_test(test_and_why_agree_with_the_model),
		cmocka_unit_test_setup(dhcp_and_mld_pass_every_list_and_open_nothing_else,
				       start_empty),
		cmocka_unit_test_setup(a_ban_ends_by_itself_and_adding_again_only_extends_it,
				       start_empty),
		cmocka_unit_test_setup(bans_hold_while_the_live_table_grows, start_empty),
		cmocka_unit_test_setup(
			an_inbound_list_passes_udp_and_echo_replies_only_to_what_went_out,
			start_empty),
		cmocka_unit_test_setup(full_tuples_are_exact_in_their_millions, start_empty),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
