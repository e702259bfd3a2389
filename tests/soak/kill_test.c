// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* SIGKILL at a random moment of each command that writes, under traffic. */
#include <bpf/bpf.h>
#include <fnmatch.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/file.h"
#include "bans/live_search.h"
#include "report/terminal.h"
#include "support/testbed.h"
#include "support/traffic.h"
#include "image/lookup.h"

#define WORK "/run/work"
#define SAMPLES 16

/* The commands alternate between two sides, whose lists and bans have no host in common. */
enum {
	SIDES = 2,
	NEITHER = SIDES
};
static const uint32_t hosts_of[SIDES] = { 20000, 60000 };

static const char *const always_listed[] = { "203.0.113.7", "2001:db8:1::9", "198.51.100.7",
					     "198.18.0.9", NULL };
static const char *const never_listed[] = { "203.0.113.6", "2001:db8:2::", NULL };

struct victim {
	const char *command; /* for the shell, with $SIDE set */
	/*
	 * Fails unless the state is whole. @side is the one that a finished command put in
	 * force.
	 */
	void (*check)(int side);
};

static uint32_t nth_host(int side, bool banned, uint32_t index)
{
	return (0x2d + side + SIDES * banned) << 24 | index << 2;
}

static uint32_t nth_sample(int side, bool banned, uint32_t sample)
{
	return nth_host(side, banned, sample * (hosts_of[side] - 1) / (SAMPLES - 1));
}

static void write_side(int side)
{
	AUTO_FREE char *folder = must_printf(WORK "/%d", side);
	FILE *lists[2], *bans, *config;

	assert_int_equal(mkdir(folder, 0755) ?: chdir(folder), 0);
	lists[0] = must(fopen("low", "we"));
	lists[1] = must(fopen("high", "we"));
	bans = must(fopen("bans", "we"));
	config = must(fopen("config", "we"));
	fputs("203.0.113.7\n", lists[0]);
	fputs("2001:db8:1::/48\n", lists[1]);
	for (uint32_t i = 0; i < hosts_of[side]; i++) {
		fprintf(lists[i >= hosts_of[side] / 2], "%s\n",
			address_text(nth_host(side, false, i), BW_IPV4).text);
		fprintf(bans, "%s%s\n", address_text(nth_host(side, true, i), BW_IPV4).text,
			i % 50 ? "" : "/31");
	}
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		fprintf(config, "[list side%d-%zu]\nurl = http://127.0.0.1:8080/%d/%s\n", side, i,
			side, i ? "high" : "low");
	assert_int_equal(fclose(lists[0]) | fclose(lists[1]) | fclose(bans) | fclose(config), 0);
	assert_int_equal(chdir(WORK), 0);
}

static pid_t start(const char *command, int side)
{
	AUTO_FREE char *line = must_printf("SIDE=%d; exec >log 2>&1 %s", side, command);
	pid_t pid;

	assert_int_equal(posix_spawn(&pid, "/bin/sh", NULL, NULL,
				     (char *[]){ "sh", "-c", line, NULL }, environ),
			 0);
	return pid;
}

/* Whether it ran to its end. Any end but success or SIGKILL fails the test. */
static bool finish(pid_t pid)
{
	int status;

	assert_int_equal(waitpid(pid, &status, 0), pid);
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
		return false;
	if (status)
		testbed_shell("sed 's/^/# /' log");
	assert_int_equal(status, 0);
	return true;
}

static bool xdp_drops(const struct bw_filter *filter, uint32_t host)
{
	const struct packet packet = { .src = host };
	const struct bw_flow flow = packet_query(&packet);
	const bool drops = testbed_drops(&packet);

	assert_int_equal(bw_outcome_drops(filter_lookup(filter, &flow).outcome), drops);
	return drops;
}

static bool file_blocks(const struct bw_filter *filter, uint32_t host)
{
	return bw_outcome_drops(
		filter_lookup(filter, &(struct bw_flow){ .src = { { host } } }).outcome);
}

static void check_one_side(const struct bw_filter *filter,
			   bool (*blocks)(const struct bw_filter *, uint32_t), int expected)
{
	const int found = blocks(filter, nth_sample(1, false, 0));

	if (expected != NEITHER)
		assert_int_equal(found, expected);
	for (int side = 0; side < SIDES; side++)
		for (uint32_t sample = 0; sample < SAMPLES; sample++)
			assert_int_equal(blocks(filter, nth_sample(side, false, sample)),
					 side == found);
}

static void check_lists(int side)
{
	AUTO_SLOTS struct slots slots = { 0 };

	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	check_one_side(&slots.filter, xdp_drops, side);
}

static void check_file(int side)
{
	struct bw_filter filter = { 0 };

	assert_int_equal(bw_file_read("out/filter", &filter.slot[BW_SLOT_LISTS]), 0);
	check_one_side(&filter, file_blocks, side);
	bw_file_free(&filter.slot[BW_SLOT_LISTS]);
}

/*
 * A stream is applied line by line. Once the next command has run, the bans are its first lines,
 * each both listed and in force. They are then taken out again.
 */
static void check_bans(int finished)
{
	AUTO_SLOTS struct slots slots = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	uint32_t count[SIDES] = { 0 };
	struct ban ban;

	assert_true(finish(start("bloomwall add --owner steady 198.51.100.7", 0)));
	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	for (uint32_t at = 0; live_table_next(slots.map[BW_SLOT_LIVE].base, &at, &ban);) {
		const uint32_t host = ban.entry.src.first.word[0];
		const int side = host >= nth_host(1, true, 0);

		if (*ban.owner)
			continue;
		assert_int_equal(host, nth_host(side, true, count[side]++));
		*vec_push(&bans, struct ban) = ban;
	}
	if (finished != NEITHER)
		assert_int_equal(count[finished], hosts_of[finished]);
	for (int side = 0; side < SIDES; side++) {
		for (uint32_t i = 0; i < hosts_of[side];
		     i += i + 50 < count[side] || i > count[side] ? 25 : 1)
			assert_int_equal(xdp_drops(&slots.filter, nth_host(side, true, i)),
					 i < count[side]);
	}
	testbed_del_bans(&bans);
}

static size_t files;

/* Each change leaves its record on purpose. A temporary file has a name that starts with a dot. */
static int count_file(const char *path, const struct stat *file, int type)
{
	(void)file;
	files += type == FTW_F && fnmatch("*/generations/[0-9]*", path, 0);
	return 0;
}

/* The files in every place that a command writes to, and the maps that the instance holds. */
static size_t count_remains(void)
{
	const char *const places[] = { instance_pin_dir(), must(getenv("BLOOMWALL_STATE_DIR")),
				       "out" };
	AUTO_INSTANCE struct instance instance = { 0 };

	files = 0;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		assert_int_equal(ftw(places[i], count_file, 8), 0);
	assert_int_equal(instance_open(&instance, INSTANCE_READ, &terminal), 0);
	for (uint32_t slot = 0; slot < BW_SLOTS; slot++)
		files += !!instance.state->map_id[slot];
	return files;
}

/* Returns how long it took. */
static uint64_t run_whole(const struct victim *victim, int side)
{
	const uint64_t began = bw_now();
	uint64_t took;

	assert_true(finish(start(victim->command, side)));
	took = bw_now() - began;
	victim->check(side);
	return took;
}

static void kill_again_and_again(void **state)
{
	const struct victim *victim = *state;
	const size_t kills = sized(3, 20, 250);
	/* Two more feeds of three files each, two candidates, and two files being written. */
	const size_t spare = 10;
	uint64_t duration[SIDES];
	size_t remains;

	duration[0] = run_whole(victim, 0);
	duration[1] = run_whole(victim, 1);
	remains = count_remains();
	traffic_start(always_listed, never_listed);
	for (size_t killed = 0; killed < kills;) {
		const int side = (int)random_below(SIDES);
		const uint64_t began = bw_now();
		const pid_t pid = start(victim->command, side);
		bool finished;

		sleep_until(began + random_below(duration[side]));
		kill(pid, SIGKILL);
		finished = finish(pid);
		killed += !finished;
		victim->check(finished ? side : NEITHER);
		assert_in_range(count_remains(), 1, remains + spare);
		/* From the other side, as a load of what is in force does next to nothing. */
		if (one_in(8)) {
			run_whole(victim, !side);
			duration[side] = run_whole(victim, side);
		}
	}
	run_whole(victim, 0);
	run_whole(victim, 1);
	traffic_stop();
	assert_int_equal(count_remains(), remains);
}

static pid_t server;

static int setup(void **state)
{
	if (testbed_setup(state) || mkdir(WORK, 0755) || mkdir(WORK "/out", 0755))
		return -1;
	random_seed(9);
	write_side(0);
	write_side(1);
	testbed_shell("bloomwall add --owner steady 198.51.100.7 198.18.0.0/24 >log");
	server = start("busybox httpd -f -p 127.0.0.1:8080", 0);
	testbed_shell("timeout 20 sh -c 'until ss -Hltn | grep -q :8080; do sleep 0.05; done'");
	return setenv("no_proxy", "*", 1);
}

static int teardown(void **state)
{
	(void)state;
	return server ? kill(server, SIGTERM) : 0;
}

#define KILLING(name, command, check)                                                \
	{                                                                            \
		"killing_" name "_leaves_a_whole_state", kill_again_and_again, NULL, \
			traffic_teardown, &(struct victim)                           \
		{                                                                    \
			command, check                                               \
		}                                                                    \
	}

int main(void)
{
	/* `update` comes first, as it would not replace lists that were loaded by hand. */
	const struct CMUnitTest tests[] = {
		KILLING("update", "env BLOOMWALL_CONFIG=" WORK "/$SIDE/config bloomwall update",
			check_lists),
		KILLING("load", "bloomwall load --force $SIDE/low $SIDE/high", check_lists),
		KILLING("add", "bloomwall add - <$SIDE/bans", check_bans),
		KILLING("build", "bloomwall build $SIDE/low $SIDE/high -o out/filter", check_file),
	};

	return cmocka_run_group_tests(tests, setup, teardown);
}
