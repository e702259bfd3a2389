// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/json.h"
#include "base/message.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/usage.h"
#include "control/live.h"
#include "image/live_table.h"

int command_bans(int argc, char **argv)
{
	bool json = false;
	const struct usage usage = {
		.doc = "Print the live bans and allowances, one a line, as `add -` and `del -` take them.\v"
		       "Example:\n  bloomwall bans | grep owner=fail2ban | bloomwall del -",
		.json = &json,
	};
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_MAPPED struct mapped table = { 0 };
	struct ban ban;

	usage_parse(&usage, argc, argv);
	/* Tidying first makes the list what is in force, also after a killed `add` or `del`. */
	if (instance_open(&instance, INSTANCE_WRITE) || live_tidy(&instance) ||
	    slot_open(&instance, BW_SLOT_LIVE, &table))
		return EXIT_ERROR;
	instance_unlock(&instance);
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
