// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "bans/of_limits.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "report/json.h"
#include "report/names.h"
#include "report/terminal.h"

struct listing {
	bool json;
	const char *owner; /* NULL for everyone */
};

static void print_ban(const struct listing *listing, const struct ban *ban)
{
	if (listing->owner && strcmp(ban->owner, listing->owner) != 0)
		return;
	if (listing->json)
		ban_json(ban);
	else
		ban_print(stdout, ban);
}

int command_bans(int argc, char **argv)
{
	static const char doc[] =
		"Print the live bans and allowances, one a line, as `add -` and `del -` take them.\v"
		"Example:\n  bloomwall bans --owner fail2ban-sshd";
	AUTO_VEC struct vec of_limits = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	const struct ban *made;
	struct listing listing = { 0 };
	struct ban ban;

	option_text("owner", "NAME", &listing.owner, "Print only those of NAME");
	option_json(&listing.json);
	options_parse(argc, argv, NULL, doc);
	if (live_open(&slots, &terminal))
		return EXIT_ERROR;
	if (listing.json) {
		json_object(NULL);
		json_array("bans");
	}
	for (uint32_t at = 0; live_table_next(slots.map[BW_SLOT_LIVE].base, &at, &ban);)
		print_ban(&listing, &ban);
	bans_of_limits(slots_limiter(&slots), &of_limits);
	vec_for_each(made, &of_limits)
		print_ban(&listing, made);
	if (listing.json) {
		json_array_end();
		json_object_end();
	}
	return EXIT_OK;
}
