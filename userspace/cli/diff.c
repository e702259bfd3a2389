// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "policy/in_force.h"
#include "report/comparison.h"
#include "report/json.h"
#include "report/terminal.h"

static void show_text(const struct comparison *comparison, struct shelf *shelf)
{
	const struct list_change *change;

	if (comparison->settings.count)
		report("settings:");
	setting_changes_text(comparison);
	vec_for_each(change, &comparison->lists) {
		AUTO_FREE char *title = list_title(change->name);

		list_change_text(title, change, shelf, UINT64_MAX);
	}
}

/* Generation 0 is the empty policy. */
static int show(uint64_t from, uint64_t to, bool json)
{
	AUTO_GENERATION struct generation before = { 0 }, after = { 0 };
	AUTO_COMPARISON struct comparison comparison = { 0 };
	AUTO_SHELF struct shelf shelf = { 0 };

	if ((to && generation_require(&after, to, &terminal)) ||
	    (from && generation_require(&before, from, &terminal)))
		return -1;
	comparison = generations_compare(&before, &after);
	if (!json) {
		report("generation %" PRIu64 " to %" PRIu64 "%s", from, to,
		       comparison.lists.count || comparison.settings.count ? "" :
									     ": no difference");
		show_text(&comparison, &shelf);
		return 0;
	}
	json_object(NULL);
	json_uint("from", from);
	json_uint("to", to);
	setting_changes_json(&comparison);
	list_changes_json(&comparison, &shelf);
	json_object_end();
	return 0;
}

static int diff(char *const *numbers, int count, bool json)
{
	AUTO_IN_FORCE struct in_force policy = { 0 };
	uint64_t ends[2];

	if (count > (int)ARRAY_SIZE(ends))
		return error_fail(&terminal, "give at most two generations");
	if (in_force_read(&policy, &terminal))
		return -1;
	if (!policy.generation.number)
		return error_fail(&terminal, "no generation is on record");
	ends[0] = policy.generation.number - 1;
	ends[1] = policy.generation.number;
	for (int i = 0; i < count; i++)
		if (!generation_number_parse(numbers[i], &ends[i]))
			return error_fail(
				&terminal,
				"\"%s\" is not the number of a generation; `bloomwall log` has those",
				numbers[i]);
	return show(ends[0], ends[1], json);
}

int command_diff(int argc, char **argv)
{
	static const char doc[] =
		"Show the settings and entries in which two generations differ: by default the last change, and with FROM alone all changes since.\v"
		"Example:\n  bloomwall diff\n  bloomwall diff --json 0 1";
	bool json = false;
	struct operands numbers;

	option_json(&json);
	numbers = options_parse(argc, argv, "[FROM [TO]]", doc);
	return diff(numbers.at, numbers.count, json) ? EXIT_ERROR : EXIT_OK;
}
