// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live table that Bloomwall 0.1 made of one entry of each kind, on a little-endian machine. */
#include <zlib.h>

#include "bans/released_ledger.h"
#include "support/harness.h"

#define STORED "tests/cli/stored/live-1.gz"
#define STORED_BYTES (256 << 10)

/* In place of the C library's: the table was made in the first day after a boot. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	*time = (struct timespec){ 86400, 0 };
	return 0;
}

/* The table also has a ban that was deleted, one that has expired, and a note that was replaced. */
static void every_ban_in_force_is_read(void **state)
{
	AUTO_FREE union bw_line *table = must(malloc(STORED_BYTES));
	AUTO_VEC struct vec bans = { 0 };
	gzFile file = gzopen(STORED, "r");
	const struct ban *ban;

	(void)state;
	assert_int_equal(gzread(file, table, STORED_BYTES), STORED_BYTES);
	gzclose(file);
	released_ledger_read(table, &bans);
	capture_begin();
	vec_for_each(ban, &bans)
		ban_print(stdout, ban, false);
	assert_string_equal(capture_end(),
			    "203.0.113.7\tban\tfor=ever\towner=fail2ban-sshd\tnote=failures: 3\n"
			    "203.0.113.7\tban\tfor=35999d45m29s\towner=crowdsec\n"
			    "2001:db8::7\tban\tfor=ever\tnote=second\n"
			    "198.51.100.0/24\tallow\tfor=ever\tnote=wrongly listed\n"
			    "192.0.2.10-192.0.2.20\tban\tfor=ever\n"
			    "tcp [2001:db8::7]:1 -> [2001:db8::1]:2\tban\tfor=ever\n"
			    "udp 192.0.2.1:53 -> 192.0.2.2:1024\tallow\tfor=ever\n"
			    "udp *:11211 -> *\tban\tfor=ever\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_ban_in_force_is_read) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
