// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a hook remembers: requests to inbound lists, exempt clients behind NAT, and path MTU errors.
 */
#include "support/requests.h"
#include "support/testbed.h"

#define STATED_FLOWS 65000

static void add_list(struct policy *policy, const char *addresses, struct list_options options)
{
	struct model_list *list = policy_add_list(policy, addresses);

	list->options = options;
	assert_true(rule_parse(addresses, vec_push(&list->rules, struct rule)));
}

/* The host answers whatever gets through, as an open server would. */
static void nothing_from_outside_fills_or_evicts_the_requests(void **state)
{
	const struct packet request = packet_parse("udp 192.0.2.1:123 -> 203.0.113.7:123");
	const struct packet reply = reply_to(&request);
	AUTO_FREE struct bw_requests *before = must(malloc(sizeof(*before)));
	AUTO_POLICY struct policy policy = { 0 };
	size_t answered = 0;

	(void)state;
	testbed_del_all_live();
	add_list(&policy, "203.0.113.0/26", (struct list_options){ .mode = BW_MODE_INBOUND });
	add_list(&policy, "203.0.113.64/26",
		 (struct list_options){ .mode = BW_MODE_INBOUND | BW_MODE_COUNT });
	add_list(&policy, "203.0.113.128/26",
		 (struct list_options){ .mode = BW_MODE_INBOUND,
					.port_count = 1,
					.ports = { { 0, 1023, IPPROTO_UDP } } });
	testbed_load(&policy, NULL);
	requests_forget();
	assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
	*before = *requests_mapped();
	for (size_t left = sized(1000, 20000, 1000000); left; left--) {
		struct packet attack = reply, answer;

		attack.src = (reply.src & ~0xff) + random_below(256);
		attack.src_port = 1024 + random_below(60000);
		attack.dst_port = random_below(2048);
		attack = as_request(attack, random_below(REQUEST_FORMS));
		answer = reply_to(&attack);
		if (!testbed_drops(&attack))
			answered += !testbed_drops_at(BW_HOOK_EGRESS, &answer);
	}
	assert_int_not_equal(answered, 0);
	assert_true(!memcmp(before->way, requests_mapped()->way,
			    BW_REQUEST_BUCKETS * sizeof(*before->way)));
	assert_false(testbed_drops(&reply));
}

static void a_reply_passes_for_the_stated_time(void **state)
{
	const struct packet request = packet_parse("udp 192.0.2.1:40000 -> 203.0.113.7:53");
	const struct packet reply = reply_to(&request);
	uint64_t start;
	bool dropped;

	(void)state;
	TESTBED_LOAD(&(struct list_options){ .mode = BW_MODE_INBOUND }, "203.0.113.7");
	requests_forget();
	start = bw_now();
	assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
	requests_age(170);
	dropped = testbed_drops(&reply);
	assert_true(!dropped || bw_now() - start > 10 * BW_SECOND);
	requests_age(11);
	assert_true(testbed_drops(&reply));
	assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request) || testbed_drops(&reply));
}

/* The flows of a busy resolver are as regular as can be: one address, and ports in a row. */
static struct packet numbered_request(const char *first, uint32_t number, uint32_t servers)
{
	struct packet request = packet_parse(first);

	request.dst += number % servers;
	request.src_port += number / servers;
	return request;
}

static size_t replies_lost(const char *first, uint32_t servers)
{
	size_t lost = 0;

	for (uint32_t i = 0; i < STATED_FLOWS; i++) {
		const struct packet request = numbered_request(first, i, servers);

		assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
	}
	for (uint32_t i = 0; i < STATED_FLOWS; i++) {
		const struct packet request = numbered_request(first, i, servers),
				    reply = reply_to(&request);

		lost += testbed_drops(&reply);
	}
	printf("# %zu of %d flows to %u servers were lost\n", lost, STATED_FLOWS, servers);
	return lost;
}

/* Each round finds the flows of the earlier ones in the table, all older than its own. */
static void the_table_holds_the_stated_number_of_flows(void **state)
{
	static const char *const firsts[] = { "udp 192.0.2.1:1 -> 198.18.0.0:53",
					      "udp [2001:db8:f::1]:1 -> [2001:db8::]:53" };
	static const uint32_t servers[] = { 1, STATED_FLOWS, 250, 2, 8000, 64 };

	(void)state;
	TESTBED_LOAD(&(struct list_options){ .mode = BW_MODE_INBOUND }, "198.18.0.0/16",
		     "2001:db8::/112");
	requests_forget();
	for (size_t round = 0; round < sized(1, 4, ARRAY_SIZE(servers)); round++) {
		assert_in_range(replies_lost(firsts[round % 2], servers[round]), 0,
				STATED_FLOWS / 10000);
		requests_age(1);
	}
}

static void a_tunnel_passes_once_this_side_has_sent(void **state)
{
	static const uint8_t protocols[] = { IPPROTO_GRE, IPPROTO_ESP, IPPROTO_IPV6, IPPROTO_IPIP };
	static const char *const ends[] = { "udp 192.0.2.1:0 -> 203.0.113.7:0",
					    "udp [2001:db8:f::1]:0 -> [2001:db8::7]:0" };

	(void)state;
	TESTBED_LOAD(&(struct list_options){ .mode = BW_MODE_INBOUND }, "203.0.113.7",
		     "2001:db8::7");
	requests_forget();
	for (size_t i = 0; i < 2 * ARRAY_SIZE(protocols); i++) {
		struct packet request = packet_parse(ends[i % 2]), reply;

		request.protocol = protocols[i / 2];
		reply = packet_mirror(&request);
		assert_true(testbed_drops(&reply));
		assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
		assert_false(testbed_drops(&reply));
		reply.dst++;
		assert_true(testbed_drops(&reply));
	}
}

static void load_exempting(const char *client)
{
	const struct packet address = packet_parse(client);
	const struct bw_addr addr = addr_from_number(address.src, BW_IPV4);

	TESTBED_LOAD((&(struct list_options){ .match = BW_MATCH_BOTH,
					      .exempt = { 1, { { { addr, addr }, BW_IPV4 } } } }),
		     "203.0.113.7");
}

/* As NAT may, this changes the port too. */
static struct packet translated(struct packet packet)
{
	packet.src = packet_parse("192.0.2.1").src;
	packet.src_port += 1000;
	return packet;
}

static void only_the_exempt_clients_own_packet_is_followed_through_nat(void **state)
{
	const struct packet sent = packet_parse("tcp 192.168.7.3:40000 -> 203.0.113.7:443");
	const struct packet out = translated(sent), back = packet_mirror(&out);
	struct packet other = out;

	(void)state;
	load_exempting("192.168.7.3");
	requests_forget();
	assert_true(testbed_drops_at(BW_HOOK_EGRESS, &out));
	assert_false(testbed_drops(&sent));
	other.src_port++;
	other.identification++;
	assert_true(testbed_drops_at(BW_HOOK_EGRESS, &other));
	assert_true(testbed_drops(&back));
	assert_false(testbed_drops_at(BW_HOOK_EGRESS, &out));
	assert_false(testbed_drops(&back));
	other.identification = out.identification;
	assert_true(testbed_drops_at(BW_HOOK_EGRESS, &other));
	other = packet_mirror(&other);
	assert_true(testbed_drops(&other));
}

static void an_exempt_connection_outlasts_silence_and_reloads_but_not_its_exemption(void **state)
{
	const struct packet sent = packet_parse("tcp 192.168.7.3:40000 -> 203.0.113.7:443");
	const struct packet out = translated(sent), back = packet_mirror(&out);
	const struct packet error = packet_too_big(&out, out.dst);

	(void)state;
	load_exempting("192.168.7.3");
	requests_forget();
	assert_true(testbed_drops(&error));
	assert_false(testbed_drops(&sent) || testbed_drops_at(BW_HOOK_EGRESS, &out));
	assert_false(testbed_drops(&error));
	requests_age(200);
	load_exempting("192.168.7.3");
	assert_false(testbed_drops(&back));
	load_exempting("192.168.7.4");
	assert_true(testbed_drops(&back));
	assert_true(testbed_drops_at(BW_HOOK_EGRESS, &out));
}

/* The bound is taken from the time that the flood took, however slow the machine. */
static void a_flood_of_mtu_errors_is_bounded_and_leaves_other_routers_their_budget(void **state)
{
	const struct packet sent = packet_parse("tcp 192.0.2.1:443 -> 198.51.100.1:40000");
	const struct packet flood = packet_too_big(&sent, packet_parse("203.0.113.7").src);
	const struct packet other = packet_too_big(&sent, flood.src + 1);
	uint64_t start, passed = 0;

	(void)state;
	TESTBED_LOAD(NULL, "203.0.113.7", "203.0.113.8");
	start = bw_now();
	for (int i = 0; i < 3000; i++)
		passed += !testbed_drops(&flood);
	assert_in_range(passed, 100, 101 + (bw_now() - start) * 100 / BW_SECOND);
	for (int i = 0; i < 100; i++)
		assert_false(testbed_drops(&other));
	sleep_until(bw_now() + BW_SECOND / 50);
	assert_false(testbed_drops(&flood));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_from_outside_fills_or_evicts_the_requests),
		cmocka_unit_test(a_reply_passes_for_the_stated_time),
		cmocka_unit_test(the_table_holds_the_stated_number_of_flows),
		cmocka_unit_test(a_tunnel_passes_once_this_side_has_sent),
		cmocka_unit_test(only_the_exempt_clients_own_packet_is_followed_through_nat),
		cmocka_unit_test(
			an_exempt_connection_outlasts_silence_and_reloads_but_not_its_exemption),
		cmocka_unit_test(
			a_flood_of_mtu_errors_is_bounded_and_leaves_other_routers_their_budget),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
