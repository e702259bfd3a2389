// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/status.h"

#include "base/message.h"
#include "cli/commands.h"
#include "cli/usage.h"

const char *list_mode_name(uint32_t mode)
{
	static const char *const names[BW_MODES] = { "drop", "inbound", "count-only",
						     "count-only inbound" };

	return names[mode % BW_MODES];
}

int command_status(int argc, char **argv)
{
	bool json = false;
	const struct usage usage = {
		.doc = "Show the interfaces, lists, memory, fill and counters.\v"
		       "Example:\n  bloomwall status --json | jq .dropped.packets",
		.json = &json,
	};
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	const struct link *link;
	int result;

	usage_parse(&usage, argc, argv);
	result = snapshot_take(&snapshot);
	if (result == INSTANCE_ABSENT) {
		vec_for_each(link, &snapshot.links)
			say("%s: %s", link->name, link_problem(link));
		instance_say_absent();
	}
	if (result)
		return EXIT_ERROR;
	(json ? status_json : status_text)(&snapshot);
	return EXIT_OK;
}
