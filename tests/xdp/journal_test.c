// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live table beside a model of what was asked for, over reboots, wrong clocks and full disks.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bans/ban_history.h"
#include "bans/saved_bans.h"
#include "base/file.h"
#include "kernel/marks.h"
#include "report/terminal.h"
#include "support/harness.h"

#define KEYS 24
#define DAY 86400L
#define FOREVER INT64_MAX
#define BOOT_ID "/run/boot_id"

/* The true time, when this boot began, and by how much its wall clock is wrong. */
static int64_t now = 1800000000, booted, clock_error;
static struct instance instance;

/* When each key's ban or allowance is to end, by the true time. */
static int64_t wanted[KEYS];

/* These two stand in for the C library's. */
time_t time(time_t *copy)
{
	assert_null(copy);
	return now + clock_error;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (clock != CLOCK_BOOTTIME)
		return syscall(SYS_clock_gettime, clock, time);
	*time = (struct timespec){ .tv_sec = now - booted };
	return 0;
}

/* Keys share entries, and differ in their kind and owner. */
static struct ban ban_for(unsigned int key)
{
	static const char *const entries[] = { "203.0.113.7",	"203.0.113.0/24",
					       "2001:db8::/64", "tcp 198.51.100.1 -> *:22",
					       "udp *:19 -> *", "192.0.2.3-192.0.2.9" };
	struct ban ban = ban_of((struct entry){ .family = 0 },
				key % 2 ? BW_LIVE_BAN : BW_LIVE_ALLOW, BW_FOREVER);

	ban.owner = key / 2 % 2 ? "a" : "b";
	assert_null(ban_parse_entry(entries[key / 4], strlen(entries[key / 4]), &ban));
	return ban;
}

static void add(unsigned int key, int64_t seconds, bool replaces)
{
	const int64_t end = seconds == FOREVER ? FOREVER : now + seconds;
	struct ban ban = ban_for(key);

	ban.until = seconds == FOREVER ? BW_FOREVER : bw_now() + seconds * BW_SECOND;
	ban.replaces = replaces;
	ban.note = one_in(2) ? "" : one_in(2) ? "one note" : "another";
	assert_int_equal(saved_bans_add(&instance, &(struct vec){ &ban, 1, 1 },
					&(struct live_tally){ 0 }, &terminal),
			 0);
	if (replaces || end > wanted[key])
		wanted[key] = end;
}

static void add_any(bool replaces)
{
	static const int64_t durations[] = { 60, 600, 3600, 2 * DAY, FOREVER };

	add(random_below(KEYS), random_of(durations), replaces);
}

static void del(unsigned int key)
{
	struct ban ban = ban_for(key);
	struct live_ended ended;

	assert_int_equal(saved_bans_del(&instance, &(struct vec){ &ban, 1, 1 }, &ended, &terminal),
			 0);
	wanted[key] = wanted[key ^ 1] = 0;
}

/* When the table ends @key, by the true time; or 0. */
static int64_t end_in_table(unsigned int key)
{
	const struct ban sought = ban_for(key);
	AUTO_MAPPED struct mapped table = { 0 };
	struct ban ban;

	assert_int_equal(slot_open(&instance, BW_SLOT_LIVE, &table, &terminal), 0);
	for (uint32_t at = 0; live_table_next(table.base, &at, &ban);)
		if (!ban_compare(&ban, &sought))
			return ban.until == BW_FOREVER ? FOREVER :
							 booted + (int64_t)(ban.until / BW_SECOND);
	return 0;
}

static void check_table(void)
{
	for (unsigned int key = 0; key < KEYS; key++)
		assert_int_equal(end_in_table(key), wanted[key] > now ? wanted[key] : 0);
}

static void upkeep(void)
{
	static const uint64_t histories[] = { 0, 1, 600, 30 * DAY };

	assert_int_equal(saved_bans_upkeep(&instance, random_of(histories) * BW_SECOND, &terminal),
			 0);
	assert_false(mark_is_set(MARK_UNSAVED "bans"));
}

static void boot(int64_t seconds_off, int64_t error)
{
	static unsigned int boots;
	FILE *id = must(fopen(BOOT_ID, "we"));

	fprintf(id, "%036u\n", ++boots);
	fclose(id);
	if (instance.state)
		assert_int_equal(instance_remove(&instance, &terminal), 0);
	instance_close(&instance);
	marks_clear("");
	booted = now + seconds_off;
	now = booted + 5;
	clock_error = error;
	assert_int_equal(instance_open(&instance, INSTANCE_CREATE, &terminal), 0);
}

static void crash(void)
{
	boot(one_in(2) ? 20 : (int64_t)random_below(DAY), 0);
	if (one_in(2))
		add_any(false);
	else
		assert_int_equal(saved_bans_restore(&instance, RESTORE_ALL, &terminal), 0);
}

/* Until the clock is set, nothing may have more time left than it had at the shutdown. */
static void boot_with_wrong_clock(void)
{
	static const int64_t errors[] = { -400 * DAY, -7200, 7200, 400 * DAY };
	const int64_t stopped = now;

	assert_int_equal(saved_bans_note_time(&instance, &terminal), 0);
	boot(20, random_of(errors));
	assert_int_equal(saved_bans_restore(&instance, RESTORE_ALLOWANCES, &terminal), 0);
	upkeep();
	for (unsigned int key = 0; key < KEYS; key++) {
		if (wanted[key] == FOREVER)
			assert_int_equal(end_in_table(key), FOREVER);
		else if (wanted[key] > stopped)
			assert_true(end_in_table(key) - now <= wanted[key] - stopped);
		else
			assert_int_equal(end_in_table(key), 0);
	}
	add_any(true);
	now += 30;
	upkeep();
	clock_error = 0;
	upkeep();
}

static struct stat journal_file(void)
{
	AUTO_FREE char *path = instance_file("bans");
	struct stat file = { 0 };

	stat(path, &file);
	return file;
}

static void change_on_full_disk(void)
{
	struct rlimit room = { journal_file().st_size + random_below(100), RLIM_INFINITY };

	assert_int_equal(setrlimit(RLIMIT_FSIZE, &room), 0);
	del(random_below(KEYS));
	add(random_below(KEYS), 7 + (int64_t)random_below(DAY), true);
	room.rlim_cur = RLIM_INFINITY;
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &room), 0);
	assert_true(mark_is_set(MARK_UNSAVED "bans"));
	check_table();
	if (one_in(2))
		upkeep();
	else
		add(random_below(KEYS), 11 + (int64_t)random_below(DAY), true);
	assert_false(mark_is_set(MARK_UNSAVED "bans"));
}

static int start_afresh(void **state)
{
	AUTO_FREE char *folder = instance_file("");

	(void)state;
	memset(wanted, 0, sizeof(wanted));
	boot(20, 0);
	return directory_remove(folder);
}

static void the_table_is_what_was_asked_for(void **state)
{
	(void)state;
	random_seed(24);
	for (size_t step = 0; step < sized(200, 1000, 50000); step++) {
		const uint64_t choice = random_below(100);

		if (choice < 45)
			add_any(one_in(3));
		else if (choice < 60)
			del(random_below(KEYS));
		else if (choice < 75)
			now += (int64_t)random_below(one_in(10) ? DAY : 300);
		else if (choice < 90)
			upkeep();
		else if (choice < 94)
			change_on_full_disk();
		else if (choice < 97)
			crash();
		else
			boot_with_wrong_clock();
		check_table();
	}
}

static void an_allowance_that_ended_stays_so_after_a_crash_with_the_clock_behind(void **state)
{
	(void)state;
	add(0, 600, false);
	now += 610;
	assert_int_equal(saved_bans_upkeep(&instance, DAY * BW_SECOND, &terminal), 0);
	boot(20, -400 * DAY);
	upkeep();
	check_table();
}

static void count_event(const struct ban_event *event, void *counts)
{
	((size_t *)counts)[event->in_force]++;
}

static void expect_history(const struct ban_query *query, size_t ended, size_t in_force)
{
	size_t counts[2] = { 0 };

	assert_int_equal(ban_history_read(query, count_event, counts, &terminal), 0);
	assert_int_equal(counts[0], ended);
	assert_int_equal(counts[1], in_force);
}

static void what_has_ended_is_kept_for_the_time_of_the_history(void **state)
{
	const struct ban_query month = { .history_ns = 30 * DAY * BW_SECOND };
	const struct ban_query year = { .history_ns = 365 * DAY * BW_SECOND };
	const struct ban host = ban_for(1);

	(void)state;
	add(1, FOREVER, false);
	add(5, 20 * DAY, false);
	add(9, FOREVER, false);
	del(9);
	now += 29 * DAY;
	assert_int_equal(saved_bans_upkeep(&instance, month.history_ns, &terminal), 0);
	expect_history(&month, 3, 1);
	expect_history(&(struct ban_query){ &host.entry, 0, month.history_ns }, 1, 1);
	expect_history(&(struct ban_query){ NULL, now - DAY, month.history_ns }, 0, 0);
	now += 2 * DAY;
	expect_history(&month, 1, 1);
	expect_history(&year, 3, 1);
	assert_int_equal(saved_bans_upkeep(&instance, month.history_ns, &terminal), 0);
	expect_history(&year, 1, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(the_table_is_what_was_asked_for, start_afresh),
		cmocka_unit_test_setup(
			an_allowance_that_ended_stays_so_after_a_crash_with_the_clock_behind,
			start_afresh),
		cmocka_unit_test_setup(what_has_ended_is_kept_for_the_time_of_the_history,
				       start_afresh),
	};

	if (strcmp(getenv("BLOOMWALL_STATE_DIR") ?: "", "/run/bloomwall-state") != 0) {
		print_error("run this through tests/run\n");
		return 1;
	}
	signal(SIGXFSZ, SIG_IGN);
	terminal_hide_results();
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    close(creat(BOOT_ID, 0600)) ||
	    mount(BOOT_ID, "/proc/sys/kernel/random/boot_id", NULL, MS_BIND, NULL)) {
		perror("cannot stand in for the boot's id");
		return 1;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
