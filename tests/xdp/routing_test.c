// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `match`, `invert`, `interfaces` and the table of requests, at each hook and in the library. */
#include <netinet/ip_icmp.h>
#include <netinet/icmp6.h>
#include <sys/mman.h>

#include "kernel/requests.h"
#include "policy/reasons.h"
#include "requests.h"
#include "support/generate.h"
#include "support/routing.h"

static const char *const interfaces[] = { "wan0", "lan0" };
static const enum bw_hook arriving[] = { BW_HOOK_MAIN, BW_HOOK_INGRESS };
static struct bw_requests *requests;

static int setup(void **state)
{
	AUTO_CLOSE int table = -1;

	if (testbed_setup(state))
		return -1;
	if (getenv("BLOOMWALL_VM"))
		testbed_shell("modprobe veth");
	testbed_shell("ip link add wan0 type veth peer name lan0");
	table = requests_open();
	requests = mmap(NULL, sizeof(*requests), PROT_READ | PROT_WRITE, MAP_SHARED, table, 0);
	return requests == MAP_FAILED;
}

static void forget_requests(void)
{
	memset(requests->buckets, 0, sizeof(requests->buckets));
}

static struct packet as_request(struct packet packet, bool ping)
{
	packet.piece = WHOLE;
	packet.options = 0;
	packet.protocol = IPPROTO_UDP;
	if (ping) {
		packet.protocol = packet.family == BW_IPV4 ? IPPROTO_ICMP : IPPROTO_ICMPV6;
		packet.icmp_type = packet.family == BW_IPV4 ? ICMP_ECHO : ICMP6_ECHO_REQUEST;
		packet.src_port = packet.dst_port = 0;
	}
	return packet;
}

static struct packet reply_to(const struct packet *request)
{
	struct packet reply = packet_mirror(request);

	reply.icmp_type = request->family == BW_IPV4 ? ICMP_ECHOREPLY : ICMP6_ECHO_REPLY;
	return reply;
}

static bool is_mapped(enum bw_family family, u128 address)
{
	return family == BW_IPV6 && address >> 32 == 0xffff;
}

/* Returns how many replies passed only because they were asked for. */
static size_t compare_replies(const struct policy *policy, const char *interface, size_t count)
{
	const uint32_t index = if_nametoindex(interface);
	size_t admitted = 0;

	while (count--) {
		const struct packet request = as_request(generate_routed_packet(policy), one_in(3));
		const struct packet reply = reply_to(&request);
		struct crossing crossing = { .interface = interface };
		const enum fate unasked = model_judge_at(policy, &reply, crossing).fate;
		bool drops;

		if (is_mapped(request.family, request.src) !=
		    is_mapped(request.family, request.dst))
			continue;
		crossing.answers_request = !testbed_drops_on(BW_HOOK_EGRESS, index, &request);
		drops = testbed_drops_on(random_of(arriving), index, &reply);
		if (drops != fate_drops(model_judge_at(policy, &reply, crossing).fate))
			fail_msg("on %s, the reply %s of protocol %u %s", interface,
				 packet_key(&reply).text, reply.protocol,
				 drops ? "drops" : "passes");
		admitted += fate_drops(unasked) && !drops;
	}
	return admitted;
}

/* `why` must have a line that applies for the list that decides. */
static void compare_reasons(const struct policy *policy, size_t count)
{
	const struct model_list *lists = policy->lists.items;
	AUTO_SLOTS struct slots slots = { 0 };

	assert_int_equal(slots_open_loaded(&slots), 0);
	while (count--) {
		const struct packet packet = generate_routed_packet(policy),
				    query = packet_as_asked(&packet);
		const struct bw_flow flow = packet_query(&query);
		const struct entry subject = entry_from_flow(&flow);
		const uint32_t list = model_judge(policy, &query).list;
		AUTO_REASONS struct reasons reasons = { 0 };
		const struct list_reason *reason;
		bool explained = false;

		if (!list || is_mapped(query.family, query.src))
			continue;
		reasons_find(&reasons, &slots.filter, &subject);
		vec_for_each(reason, &reasons.lists)
			explained |= reason->applies &&
				     reason->lacking == reason->list->options.invert &&
				     !strcmp(reason->list->name, lists[list - 1].name);
		if (!explained)
			fail_msg("no reason of list %u for %s", list, packet_key(&query).text);
	}
}

static void every_hook_and_the_library_agree_with_the_model(void **state)
{
	const size_t packets = sized(100, 500, 5000);
	struct bloomwall *handle;
	size_t admitted = 0;

	(void)state;
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	for (uint64_t seed = 1; seed <= sized(3, 12, 400); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		routing_load(&policy, seed);
		for (size_t i = 0; i < ARRAY_SIZE(interfaces); i++) {
			forget_requests();
			testbed_compare_at(&policy, generate_routed_packet, packets, BW_HOOK_MAIN,
					   interfaces[i]);
			testbed_compare_at(&policy, generate_routed_packet, packets,
					   BW_HOOK_INGRESS, interfaces[i]);
			testbed_compare_at(&policy, generate_routed_packet, packets, BW_HOOK_EGRESS,
					   interfaces[i]);
			admitted += compare_replies(&policy, interfaces[i], packets);
		}
		compare_reasons(&policy, packets / 2);
		routing_compare(&policy, asker_of_batches(handle));
		routing_compare(&policy, asker_of_singles(handle));
	}
	bloomwall_close(handle);
	printf("# %zu replies passed only because they were asked for\n", admitted);
	assert_true(admitted || sized(true, false, false));
}

/* The program and the library leave out what a policy does not use, and must miss nothing. */
static void policies_of_few_features_agree_with_the_model(void **state)
{
	struct bloomwall *handle;

	(void)state;
	testbed_del_all_live();
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	for (uint64_t seed = 1; seed <= sized(3, 100, 3000); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		generate_start(seed);
		generate_sparse_policy(&policy);
		testbed_load(&policy, NULL);
		forget_requests();
		testbed_compare_at(&policy, generate_packet, 300, BW_HOOK_MAIN, interfaces[0]);
		routing_compare(&policy, asker_of_batches(handle));
		routing_compare(&policy, asker_of_singles(handle));
	}
	bloomwall_close(handle);
}

/* These policies get the lean shapes, which read more than the source only after a hit. */
static void lists_of_addresses_in_any_mode_agree_with_the_model(void **state)
{
	const size_t packets = sized(200, 1000, 5000);
	size_t admitted = 0;

	(void)state;
	testbed_del_all_live();
	for (uint64_t seed = 1; seed <= sized(2, 12, 400); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		generate_start(seed);
		generate_modes(&policy, seed % 2);
		testbed_load(&policy, NULL);
		forget_requests();
		testbed_compare_at(&policy, generate_packet, packets, BW_HOOK_MAIN, interfaces[0]);
		admitted += compare_replies(&policy, interfaces[0], packets);
	}
	assert_true(admitted);
}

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
	forget_requests();
	assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
	*before = *requests;
	for (size_t left = sized(1000, 20000, 1000000); left; left--) {
		struct packet attack = reply, answer;

		attack.src = (reply.src & ~0xff) + random_below(256);
		attack.src_port = 1024 + random_below(60000);
		attack.dst_port = random_below(2048);
		attack = as_request(attack, one_in(4));
		answer = reply_to(&attack);
		if (!testbed_drops_at(random_of(arriving), &attack))
			answered += !testbed_drops_at(BW_HOOK_EGRESS, &answer);
	}
	assert_int_not_equal(answered, 0);
	assert_true(!memcmp(before->buckets, requests->buckets,
			    BW_REQUEST_BUCKETS * sizeof(*before->buckets)));
	assert_false(testbed_drops(&reply));
}

static void a_reply_passes_for_the_stated_time(void **state)
{
	const struct packet request = packet_parse("udp 192.0.2.1:40000 -> 203.0.113.7:53");
	const struct packet reply = reply_to(&request);
	const uint64_t start = bw_now();
	size_t noted = 0;

	(void)state;
	TESTBED_LOAD(&(struct list_options){ .mode = BW_MODE_INBOUND }, "203.0.113.7");
	forget_requests();
	assert_false(testbed_drops_at(BW_HOOK_EGRESS, &request));
	assert_false(testbed_drops(&reply));
	for (size_t i = 0; i < BW_REQUEST_BUCKETS; i++) {
		__u64 *until = requests->buckets[i].until;

		if (!*until)
			continue;
		assert_in_range(*until - 180 * BW_SECOND, start - BW_SECOND, bw_now() + BW_SECOND);
		*until -= 181 * BW_SECOND;
		noted++;
	}
	assert_int_equal(noted, 1);
	assert_true(testbed_drops(&reply));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_hook_and_the_library_agree_with_the_model),
		cmocka_unit_test(policies_of_few_features_agree_with_the_model),
		cmocka_unit_test(lists_of_addresses_in_any_mode_agree_with_the_model),
		cmocka_unit_test(nothing_from_outside_fills_or_evicts_the_requests),
		cmocka_unit_test(a_reply_passes_for_the_stated_time),
	};

	return cmocka_run_group_tests(tests, setup, NULL);
}
