// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Attaching to the loopback's tc hooks beside other programs: the kernel's best way, and clsact. */
#include <bpf/bpf.h>
#include <linux/pkt_cls.h>
#include <netinet/in.h>
#include <sched.h>
#include <unistd.h>

#include "links/clsact.h"
#include "report/terminal.h"
#include "support/harness.h"

#define LOOPBACK 1

typedef int attach_function(struct tc_hook hook, int program, struct tc_program *attached);

static int attach_to_clsact(struct tc_hook hook, int program, struct tc_program *attached)
{
	*attached = (struct tc_program){ .hook = hook };
	return clsact_attach(program, attached, &terminal);
}

static int program_returning(int action)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = action },
					 { .code = BPF_JMP | BPF_EXIT } };
	const int fd =
		bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, "tc", "GPL", code, ARRAY_SIZE(code), NULL);

	assert_true(fd >= 0);
	return fd;
}

static struct tc_program attach(void **way, enum tc_side side, int action)
{
	AUTO_CLOSE const int program = program_returning(action);
	struct tc_program attached;

	assert_int_equal(
		((attach_function *)*way)((struct tc_hook){ LOOPBACK, side }, program, &attached),
		0);
	return attached;
}

static bool shell(const char *command)
{
	return !system(command); // NOLINT(cert-env33-c)
}

static bool has_clsact(void)
{
	return shell("tc qdisc show dev lo | grep -q clsact");
}

static bool datagram_arrives(struct timeval patience)
{
	AUTO_CLOSE const int fd = socket(AF_INET, SOCK_DGRAM, 0);
	struct sockaddr_in self = { AF_INET, htons(7), { htonl(INADDR_LOOPBACK) }, { 0 } };
	char byte = 0;

	assert_int_equal(bind(fd, (struct sockaddr *)&self, sizeof(self)), 0);
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	sendto(fd, &byte, 1, 0, (struct sockaddr *)&self, sizeof(self));
	return recv(fd, &byte, 1, 0) == 1;
}

#define assert_passes() assert_true(datagram_arrives((struct timeval){ .tv_sec = 10 }))
#define assert_drops() assert_false(datagram_arrives((struct timeval){ .tv_usec = 20000 }))

/* How many programs there are, and the last of them. */
static size_t listed(struct tc_program *last)
{
	AUTO_VEC struct vec indexes = { 0 }, programs = { 0 };
	const struct tc_program *program;
	size_t count = 0;

	*vec_push(&indexes, uint32_t) = LOOPBACK;
	assert_int_equal(tc_read(&indexes, &programs, &terminal), 0);
	vec_for_each(program, &programs) {
		if (program->id) {
			*last = *program;
			count++;
		}
	}
	return count;
}

static void a_program_is_found_replaced_and_removed_without_a_trace(void **way)
{
	for (enum tc_side side = 0; side < TC_SIDES; side++) {
		AUTO_CLOSE const int passing = program_returning(TC_ACT_UNSPEC);
		struct tc_program found = { 0 };

		attach(way, side, TC_ACT_SHOT);
		assert_drops();
		assert_int_equal(listed(&found), 1);
		assert_int_equal(found.hook.side, side);
		assert_int_equal(tc_replace(&found, passing), 0);
		assert_passes();
		assert_int_equal(listed(&found), 1);
		assert_int_equal(tc_detach(&found, &terminal), 0);
		assert_int_equal(listed(&found), 0);
		assert_false(has_clsact());
	}
}

static void a_new_program_runs_first_and_then_the_others(void **way)
{
	struct tc_program accepting = attach(way, TC_INGRESS, TC_ACT_OK);
	struct tc_program dropping = attach(way, TC_INGRESS, TC_ACT_SHOT);
	struct tc_program passing = attach(way, TC_INGRESS, TC_ACT_UNSPEC);

	assert_drops();
	assert_int_equal(tc_detach(&accepting, &terminal), 0);
	assert_drops();
	assert_int_equal(tc_detach(&dropping, &terminal), 0);
	assert_passes();
	assert_int_equal(tc_detach(&passing, &terminal), 0);
	assert_false(has_clsact());
}

static void a_qdisc_that_was_there_stays(void **way)
{
	struct tc_program attached;

	assert_true(shell("tc qdisc add dev lo clsact"));
	attached = attach(way, TC_EGRESS, TC_ACT_SHOT);
	assert_int_equal(tc_detach(&attached, &terminal), 0);
	assert_true(shell("tc qdisc del dev lo clsact"));
}

#define ADD_FILTER "tc filter add dev lo ingress priority 1 protocol ip bpf bytecode '1,6 0 0 0'"
#define HAS_FILTER "tc filter show dev lo ingress | grep -q bytecode"

static void a_filter_that_came_later_keeps_our_qdisc(void **state)
{
	struct tc_program attached = attach(state, TC_EGRESS, TC_ACT_SHOT);

	assert_true(shell(ADD_FILTER));
	assert_int_equal(tc_detach(&attached, &terminal), 0);
	assert_true(shell(HAS_FILTER " && tc qdisc del dev lo clsact"));
}

static void an_ingress_qdisc_is_shared_but_takes_no_egress_program(void **state)
{
	AUTO_CLOSE const int program = program_returning(TC_ACT_SHOT);
	struct tc_program attached;

	assert_true(shell("tc qdisc add dev lo ingress && " ADD_FILTER));
	assert_int_equal(
		attach_to_clsact((struct tc_hook){ LOOPBACK, TC_EGRESS }, program, &attached),
		CLSACT_INGRESS_ONLY);
	assert_passes();
	attach(state, TC_INGRESS, TC_ACT_SHOT);
	assert_drops();
	assert_int_equal(listed(&attached), 1);
	assert_int_equal(tc_detach(&attached, &terminal), 0);
	assert_true(shell(HAS_FILTER " && tc qdisc del dev lo ingress"));
}

#define UNDER_CLSACT(test)                                                 \
	{                                                                  \
#test ", under clsact", test, NULL, NULL, attach_to_clsact \
	}
#define BOTH_WAYS(test) cmocka_unit_test_prestate(test, tc_attach), UNDER_CLSACT(test)

int main(void)
{
	const struct CMUnitTest tests[] = {
		BOTH_WAYS(a_program_is_found_replaced_and_removed_without_a_trace),
		BOTH_WAYS(a_new_program_runs_first_and_then_the_others),
		BOTH_WAYS(a_qdisc_that_was_there_stays),
		UNDER_CLSACT(a_filter_that_came_later_keeps_our_qdisc),
		UNDER_CLSACT(an_ingress_qdisc_is_shared_but_takes_no_egress_program),
	};

	/* Whoever runs this, the machine's own loopback is left alone. */
	if (unshare(CLONE_NEWNET) || !shell("ip link set lo up"))
		return 1;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
