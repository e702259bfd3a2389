// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/json.h"
#include "base/message.h"
#include "cli/commands.h"
#include "report/names.h"
#include "cli/usage.h"
#include "bans/live.h"
#include "bans/live_table.h"

int command_bans(int argc, char **argv)
{
	bool json = false;
	const struct usage usage = {
		.doc = "Print the live bans and allowances, one a line, as `add -` and `del -` take them.\v"
		       "Example:\n  bloomwall bans | grep owner=fail2ban | bloomwall del -",
		.json = &json,
	};
	AUTO_MAPPED struct mapped table = { 0 };
	struct ban ban;

	usage_parse(&usage, argc, argv);
	if (live_open(&table))
		return EXIT_ERROR;
	if (!json) {
		live_print(stdout, &table, false);
		return EXIT_OK;
	}
	json_object(NULL);
	json_array("bans");
	for (uint32_t at = 0; live_table_next(table.base, LIVE_ALL, &at, &ban);)
		ban_json(&ban);
	json_array_end();
	json_object_end();
	return EXIT_OK;
}
