// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* No framing carries a listed source past the filter, and no frame upsets it. */
#include <bpf/bpf.h>
#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_tun.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/testbed.h"

#define MTU 9000
/* BPF_PROG_TEST_RUN puts about this much in the linear area, and the rest in page fragments. */
#define LINEAR_BYTES 3520

enum subject {
	LISTED_HOST,
	UNLISTED_HOST,
	LISTED_PORT,
	UNLISTED_PORT,
	SUBJECTS,
};

static const char *const keys[BW_FAMILIES][SUBJECTS] = {
	{ "udp 203.0.113.7:9 -> 192.0.2.1:7000", "udp 203.0.113.6:9 -> 192.0.2.1:7000",
	  "tcp 198.51.100.1:9 -> 192.0.2.1:22", "tcp 198.51.100.1:9 -> 192.0.2.1:23" },
	{ "udp [2001:db8::7]:9 -> [2001:db8:f::1]:7000",
	  "udp [2001:db8::6]:9 -> [2001:db8:f::1]:7000",
	  "tcp [2001:db8:1::1]:9 -> [2001:db8:f::1]:22",
	  "tcp [2001:db8:1::1]:9 -> [2001:db8:f::1]:23" },
};

static int load_hosts_and_ports(void **state)
{
	(void)state;
	TESTBED_LOAD(NULL, "203.0.113.7", "2001:db8::7", "tcp 198.51.100.0/24 -> *:22",
		     "tcp [2001:db8:1::/48] -> *:22");
	return 0;
}

static int setup(void **state)
{
	if (testbed_setup(state))
		return -1;
	if (getenv("BLOOMWALL_VM"))
		testbed_shell("modprobe tun");
	return load_hosts_and_ports(state);
}

static struct packet framed(enum bw_family family, enum subject subject, struct packet framing)
{
	struct packet packet = packet_parse(keys[family][subject]);

	packet.piece = framing.piece;
	packet.bare = framing.bare;
	packet.vlan_tags = framing.vlan_tags;
	packet.pppoe = framing.pppoe;
	packet.options = framing.options;
	packet.padding = framing.padding;
	return packet;
}

/* @expected has a letter for each subject: D to drop, p to pass. */
static void expect_in(enum bw_family family, struct packet framing, const char *expected)
{
	for (enum subject subject = 0; subject < SUBJECTS; subject++) {
		const struct packet packet = framed(family, subject, framing);

		if (testbed_drops(&packet) != (expected[subject] == 'D'))
			fail_msg("wrong verdict on %s with %u tags and %u options",
				 keys[family][subject], packet.vlan_tags, packet.options);
	}
}

static void expect(struct packet framing, const char *expected)
{
	expect_in(BW_IPV4, framing, expected);
	expect_in(BW_IPV6, framing, expected);
}

static void any_number_of_vlan_tags_is_seen_through(void **state)
{
	static const unsigned int many[] = { 63, 64, 65, 1023, 1024, 1025, 2048, 4000, 16000 };

	(void)state;
	for (unsigned int tags = 0; tags < sized(40, 1100, 5000); tags++)
		expect((struct packet){ .vlan_tags = tags }, "DpDp");
	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		expect((struct packet){ .vlan_tags = many[i] }, "DpDp");
}

static void pppoe_is_seen_through(void **state)
{
	(void)state;
	for (unsigned int tags = 0; tags < 4; tags++)
		expect((struct packet){ .pppoe = true, .vlan_tags = tags }, "DpDp");
}

static void pppoe_with_a_compressed_protocol_is_seen_through(void **state)
{
	const struct packet packet = framed(BW_IPV4, LISTED_HOST, (struct packet){ .pppoe = true });
	struct frame *frame = packet_frame(&packet);

	(void)state;
	memmove(frame->bytes + 1, frame->bytes, frame->ip_at - 2);
	assert_int_equal(testbed_action(frame->bytes + 1, frame->length - 1), XDP_DROP);
}

static void ports_are_found_behind_options_and_extension_headers(void **state)
{
	(void)state;
	for (unsigned int options = 0; options <= 10; options++)
		expect_in(BW_IPV4, (struct packet){ .options = options }, "DpDp");
	for (unsigned int options = 0; options <= 16; options++)
		expect_in(BW_IPV6, (struct packet){ .options = options }, "DpDp");
}

static void hidden_ports_do_not_slip_past_a_port_rule(void **state)
{
	(void)state;
	expect((struct packet){ .piece = TINY_FRAGMENT }, "DpDD");
	expect_in(BW_IPV6, (struct packet){ .options = 17 }, "DpDD");
	expect_in(BW_IPV6, (struct packet){ .options = 400 }, "DpDD");
}

static void only_address_rules_apply_to_a_later_fragment(void **state)
{
	(void)state;
	expect((struct packet){ .piece = FIRST_FRAGMENT }, "DpDp");
	expect((struct packet){ .piece = LATER_FRAGMENT }, "Dppp");
	expect((struct packet){ .piece = LATER_FRAGMENT, .options = 3 }, "Dppp");
}

static void the_padding_of_a_short_frame_is_not_taken_for_ports(void **state)
{
	(void)state;
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		const struct packet tiny =
			framed(family, UNLISTED_PORT, (struct packet){ .piece = TINY_FRAGMENT });
		struct frame *frame = packet_frame(&tiny);

		memset(frame->bytes + frame->length, 1, 30);
		assert_int_equal(testbed_action(frame->bytes, frame->length + 30), XDP_DROP);
	}
}

static void headers_may_straddle_or_lie_beyond_the_linear_area(void **state)
{
	(void)state;
	for (unsigned int tags = LINEAR_BYTES / 4 - 60; tags < LINEAR_BYTES / 4 + 60;
	     tags += sized(3, 1, 1)) {
		expect((struct packet){ .vlan_tags = tags, .options = 5, .padding = 4000 }, "DpDp");
		expect((struct packet){ .vlan_tags = tags, .pppoe = true }, "DpDp");
	}
}

/* Returns the action, or -1 from a kernel before 6.18, whose test runs cannot split a frame. */
static int action_when_split(int program, const struct frame *frame, uint32_t linear)
{
	const struct xdp_md context = { .data_end = linear };
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame->bytes, .data_size_in = frame->length,
		    .ctx_in = &context, .ctx_size_in = sizeof(context));

	return bpf_prog_test_run_opts(program, &run) ? -1 : (int)run.retval;
}

/* Takes the subjects before @end. */
static void split_anywhere(enum subject end)
{
	AUTO_CLOSE const int program = testbed_load_stub();

	for (unsigned int round = 0; round < sized(300, 5000, 100000); round++) {
		const enum subject subject = random_below(end);
		const struct packet packet = framed(random_below(BW_FAMILIES), subject,
						    (struct packet){ .vlan_tags = random_below(4),
								     .options = one_in(4),
								     .padding = random_below(40) });
		const struct frame *frame = packet_frame(&packet);
		const int action = action_when_split(
			program, frame, ETH_HLEN + random_below(frame->length - ETH_HLEN));

		if (action < 0 && !round)
			skip();
		assert_int_equal(action, subject == LISTED_HOST || subject == LISTED_PORT ?
						 XDP_DROP :
						 XDP_PASS);
	}
}

static void the_linear_area_may_end_anywhere(void **state)
{
	(void)state;
	split_anywhere(SUBJECTS);
	TESTBED_LOAD(NULL, "203.0.113.7", "2001:db8::7");
	split_anywhere(LISTED_PORT);
}

static void a_jumbo_frame_counts_all_of_its_bytes(void **state)
{
	const struct packet jumbo =
		framed(BW_IPV4, LISTED_HOST, (struct packet){ .padding = MTU - 28 });
	const struct bw_count before = testbed_list_count("entries");

	(void)state;
	assert_true(testbed_drops(&jumbo));
	assert_int_equal(testbed_list_count("entries").bytes - before.bytes, MTU + ETH_HLEN);
	expect((struct packet){ .padding = MTU - 60 }, "DpDp");
}

static void frames_that_are_not_ip_pass_and_are_counted(void **state)
{
	static const uint16_t types[] = { ETH_P_ARP, ETH_P_LLDP, ETH_P_PPP_DISC, ETH_P_SLOW, 46 };
	const struct packet listed = packet_parse(keys[BW_IPV4][LISTED_HOST]);
	const struct totals before = testbed_totals();
	struct frame *frame = packet_frame(&listed);

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		frame->bytes[ETH_HLEN - 2] = types[i] >> 8;
		frame->bytes[ETH_HLEN - 1] = types[i];
		assert_int_equal(testbed_action(frame->bytes, frame->length), XDP_PASS);
	}
	assert_int_equal(testbed_totals().not_ip.packets - before.not_ip.packets,
			 ARRAY_SIZE(types));
}

static void a_cut_off_frame_passes_only_while_it_lacks_an_ip_header(void **state)
{
	const uint64_t before = testbed_totals().cut_off.packets;
	uint64_t cut_off = 0;

	(void)state;
	for (unsigned int variant = 0; variant < 16; variant++) {
		const enum bw_family family = variant % 2;
		const struct packet packet =
			framed(family, LISTED_HOST,
			       (struct packet){ .vlan_tags = variant & 2 ? 3 : 0,
						.pppoe = variant & 4,
						.options = variant & 8 ? 4 : 0 });
		const struct frame *frame = packet_frame(&packet);
		const size_t whole = frame->ip_at + (family == BW_IPV4 ? 20 : 40);

		for (size_t length = ETH_HLEN; length <= frame->length; length++) {
			assert_int_equal(testbed_action(frame->bytes, length),
					 length < whole ? XDP_PASS : XDP_DROP);
			cut_off += length < whole;
		}
	}
	assert_int_equal(testbed_totals().cut_off.packets - before, cut_off);
}

static void a_damaged_frame_is_passed_or_dropped_and_counted_once(void **state)
{
	const size_t count = sized(3000, 200000, 5000000);
	const struct totals before = testbed_totals();
	struct totals after;

	(void)state;
	random_seed(1);
	for (size_t i = 0; i < count; i++) {
		const struct packet packet =
			framed(i % 2, i / 2 % SUBJECTS,
			       (struct packet){
				       .vlan_tags = i % 3, .pppoe = i % 5 == 0, .options = i % 7 });
		struct frame *frame = packet_frame(&packet);
		const size_t length =
			one_in(2) ? frame->length : random_between(ETH_HLEN, frame->length);

		while (!one_in(4))
			frame->bytes[random_below(length)] = random_word();
		assert_in_range(testbed_action(frame->bytes, length), XDP_DROP, XDP_PASS);
	}
	after = testbed_totals();
	assert_int_equal(after.passed.packets + after.dropped.packets,
			 before.passed.packets + before.dropped.packets + count);
}

static int open_tun(const char *name, short kind)
{
	struct ifreq request = { .ifr_flags = (short)(kind | IFF_NO_PI) };
	const int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
	AUTO_FREE char *up =
		must_printf("ip address add 192.0.2.1/24 dev %s && ip link set %s up && "
			    "ip route add default dev %s",
			    name, name, name);

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	assert_int_equal(ioctl(fd, TUNSETIFF, &request), 0);
	testbed_shell(up);
	return fd;
}

static void send_through(int tun, const struct packet *packet)
{
	const struct frame *frame = packet_frame(packet);

	assert_int_equal(write(tun, frame->bytes, frame->length), frame->length);
}

/* The last octet of the next datagram's source. */
static int next_sender(int socket_fd)
{
	struct sockaddr_in from = { 0 };
	socklen_t size = sizeof(from);

	assert_int_equal(poll(&(struct pollfd){ socket_fd, POLLIN, 0 }, 1, 10000), 1);
	assert_int_equal(recvfrom(socket_fd, NULL, 0, 0, (struct sockaddr *)&from, &size), 0);
	return ntohl(from.sin_addr.s_addr) & 0xff;
}

/* The kernel delivers the listed source in this framing until the filter is attached. */
static void check_real_link(const char *name, short kind, struct packet framing)
{
	const struct sockaddr_in port = { .sin_family = AF_INET, .sin_port = htons(7000) };
	const struct packet listed = framed(BW_IPV4, LISTED_HOST, framing);
	const struct packet unlisted = framed(BW_IPV4, UNLISTED_HOST, framing);
	AUTO_CLOSE const int tun = open_tun(name, kind), udp = socket(AF_INET, SOCK_DGRAM, 0);
	uint64_t dropped;

	assert_int_equal(bind(udp, (const struct sockaddr *)&port, sizeof(port)), 0);
	send_through(tun, &listed);
	assert_int_equal(next_sender(udp), 7);
	testbed_load_request(&(struct load_request){ .interface = name });
	send_through(tun, &listed);
	send_through(tun, &unlisted);
	assert_int_equal(next_sender(udp), 6);
	for (unsigned int i = 0; i < BW_FAMILIES * SUBJECTS; i++) {
		const struct packet packet = framed(i / SUBJECTS, i % SUBJECTS, framing);

		dropped = testbed_totals().dropped.packets;
		send_through(tun, &packet);
		assert_int_equal(testbed_totals().dropped.packets - dropped, i % 2 == 0);
	}
}

static void a_tun_device_is_filtered_without_an_ethernet_header(void **state)
{
	(void)state;
	check_real_link("tun0", IFF_TUN, (struct packet){ .bare = true });
}

static void vlan_0_tags_that_the_kernel_strips_do_not_reach_a_socket(void **state)
{
	(void)state;
	check_real_link("tap0", IFF_TAP, (struct packet){ .vlan_tags = 8 });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_number_of_vlan_tags_is_seen_through),
		cmocka_unit_test(pppoe_is_seen_through),
		cmocka_unit_test(pppoe_with_a_compressed_protocol_is_seen_through),
		cmocka_unit_test(ports_are_found_behind_options_and_extension_headers),
		cmocka_unit_test(hidden_ports_do_not_slip_past_a_port_rule),
		cmocka_unit_test(only_address_rules_apply_to_a_later_fragment),
		cmocka_unit_test(the_padding_of_a_short_frame_is_not_taken_for_ports),
		cmocka_unit_test(headers_may_straddle_or_lie_beyond_the_linear_area),
		cmocka_unit_test_teardown(the_linear_area_may_end_anywhere, load_hosts_and_ports),
		cmocka_unit_test(a_jumbo_frame_counts_all_of_its_bytes),
		cmocka_unit_test(frames_that_are_not_ip_pass_and_are_counted),
		cmocka_unit_test(a_cut_off_frame_passes_only_while_it_lacks_an_ip_header),
		cmocka_unit_test(a_damaged_frame_is_passed_or_dropped_and_counted_once),
		cmocka_unit_test(a_tun_device_is_filtered_without_an_ethernet_header),
		cmocka_unit_test(vlan_0_tags_that_the_kernel_strips_do_not_reach_a_socket),
	};

	return cmocka_run_group_tests(tests, setup, NULL);
}
