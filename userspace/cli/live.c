// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `add`, `allow` and `del`: their options, their input and their summary. */
#include <unistd.h>

#include "bans/ban_stream.h"
#include "base/json.h"
#include "base/options.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/decisions.h"
#include "cli/numbers.h"
#include "cli/outcome.h"
#include "kernel/former.h"
#include "lists/syntax.h"
#include "report/terminal.h"

enum {
	KEY_FORCE = 0x100,
	KEY_GUARD,
	KEY_BOGONS,
	KEY_MAX_COVERAGE,
	KEY_SPARE,
	KEY_CROWDSEC,
	KEY_NEW_BOUNCER,
	KEY_FOR,
	KEY_REPLACE,
	KEY_NOTE,
	KEY_OWNER,
	KEY_PREFIX6,
	KEY_PORTS,
	KEY_SET,
	KEY_ALL,
};

/* Each command takes those from its @first_option to its @last_option. */
static const struct argp_option options[] = {
	{ "force", KEY_FORCE, NULL, 0, "Ban even this host's gateway, resolver or SSH client", 0 },
	{ "guard", KEY_GUARD, NULL, 0,
	  "Refuse what a feed may not block: local blocks, or very much", 0 },
	{ "bogons", KEY_BOGONS, NULL, 0, "With --guard, take local addresses", 0 },
	{ "max-coverage", KEY_MAX_COVERAGE, "SHARE", 0,
	  "With --guard, let the owner's bans cover this much, such as 40%", 0 },
	{ "spare", KEY_SPARE, "ADDRESSES", 0, "With --guard, refuse bans on these too", 0 },
	{ "crowdsec", KEY_CROWDSEC, NULL, 0,
	  "- follows the stream of crowdsec-custom-bouncer, with --guard", 0 },
	{ "new-bouncer", KEY_NEW_BOUNCER, NULL, 0,
	  "With --crowdsec, end the owner's bans that the stream does not start with", 0 },
	{ "for", KEY_FOR, "TIME", 0, "End after TIME, such as 90s, 1h30m or 7d", 0 },
	{ "replace", KEY_REPLACE, NULL, 0, "Take the new time even if it is shorter", 0 },
	{ "note", KEY_NOTE, "TEXT", 0, "Keep TEXT for `bans` and `why` to show", 0 },
	{ "owner", KEY_OWNER, "NAME", 0,
	  "Act for NAME alone; an entry holds while any owner's does", 0 },
	{ "prefix6", KEY_PREFIX6, "LENGTH", 0, "Widen each IPv6 host to its prefix, such as 64",
	  0 },
	{ "ports", KEY_PORTS, "PORTS", OPTION_ADDS_UP,
	  "Only these destination ports, as tcp/22,25,udp/53", 0 },
	{ "set", KEY_SET, "NAMES", OPTION_ADDS_UP, "Take only these sets of an ipset dump", 0 },
	{ "all", KEY_ALL, NULL, 0, "Remove all that --owner has", 0 },
};

struct live_command {
	enum bw_live_list list;
	int first_option;
	int last_option;
	int (*apply)(struct live_change *change, const struct vec *entries);
	const char *doc;
};

struct invocation {
	const struct live_command *command;
	struct live_change change;
	struct ban_stream input;
	char *note;
	char *sets;
	bool all;
	bool new_bouncer;
};

static const char *parse_option(struct invocation *run, int key, char *argument,
				struct argp_state *state)
{
	struct ban_guard *guard = &run->change.guard;
	struct ban *defaults = &run->input.defaults;

	switch (key) {
	case KEY_FOR:
		if (duration_parse(argument, &run->input.duration))
			return NULL;
		return "--for takes a duration such as 90s, 1h30m or 7d";
	case KEY_NOTE:
		/* A note often quotes a log, and no byte of that should prevent the ban. */
		free_indirect(&run->note);
		defaults->note = run->note = text_escape(argument, strlen(argument));
		return ban_check_note(run->note);
	case KEY_OWNER:
		defaults->owner = argument;
		return ban_check_owner(argument);
	case KEY_PORTS:
		return ports_parse(argument, &run->change.reach.ports);
	case KEY_PREFIX6:
		run->change.reach.prefix6 = count_argument(state, argument, family_bits(BW_IPV6));
		return NULL;
	case KEY_MAX_COVERAGE:
		if (coverage_parse(argument, &guard->max_coverage))
			return NULL;
		return "--max-coverage takes a percentage such as 40%";
	case KEY_SPARE:
		return ban_guard_spare(guard, argument);
	case KEY_SET:
		must_append(&run->sets, "%s%s", run->sets ? "," : "", argument);
		run->input.ipset.chosen = run->sets;
		return NULL;
	default:
		run->change.force |= key == KEY_FORCE;
		guard->is_on |= key == KEY_GUARD || key == KEY_CROWDSEC;
		guard->bogons |= key == KEY_BOGONS;
		run->new_bouncer |= key == KEY_NEW_BOUNCER;
		run->input.crowdsec |= key == KEY_CROWDSEC;
		defaults->replaces |= key == KEY_REPLACE;
		run->all |= key == KEY_ALL;
		return NULL;
	}
}

static const char *check_options(const struct invocation *run, bool has_entries)
{
	const struct live_change *change = &run->change;
	const struct ban_guard *guard = &change->guard;
	const bool has_owner = *run->input.defaults.owner;

	if (!has_entries && !run->all)
		return "name at least one ENTRY, or - to read them from stdin";
	if (run->all &&
	    (!has_owner || has_entries || change->reach.prefix6 || change->reach.ports.port_count))
		return "--all takes --owner NAME, and no ENTRY, --ports or --prefix6";
	if (!guard->is_on && (guard->bogons || guard->max_coverage > 0 || guard->spared.count))
		return "--bogons, --max-coverage and --spare need --guard";
	if (run->new_bouncer && !run->input.crowdsec)
		return "--new-bouncer needs --crowdsec";
	return NULL;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct invocation *run = state->input;
	const char *problem;

	if (key >= KEY_FORCE && key <= KEY_ALL)
		problem = parse_option(run, key, argument, state);
	else if (key == ARGP_KEY_SUCCESS)
		problem = check_options(run, state->next < state->argc);
	else
		return ARGP_ERR_UNKNOWN;
	if (problem)
		argp_error(state, "%s", problem);
	return 0;
}

static int apply(struct invocation *run, const struct vec *entries)
{
	return entries->count ? run->command->apply(&run->change, entries) : 0;
}

static int apply_stdin(struct invocation *run)
{
	AUTO_VEC struct vec entries = { 0 };
	int result = 0, more;

	if (run->input.crowdsec)
		return decisions_follow(&run->change, &run->input, run->new_bouncer);
	while ((more = ban_stream_read(&run->input, &entries, &terminal)) > 0)
		if (apply(run, &entries))
			result = -1;
	return more < 0 || run->input.bad_lines ? -1 : result;
}

/* A mistake among the arguments changes nothing. */
static int apply_arguments(struct invocation *run, int count, char **arguments)
{
	AUTO_VEC struct vec entries = { 0 };
	bool from_stdin = false;
	int result = 0;

	if (run->input.duration)
		run->input.defaults.until = bw_now() + run->input.duration;
	for (int i = 0; i < count; i++) {
		struct ban entry = run->input.defaults;
		const char *problem;

		if (!strcmp(arguments[i], "-")) {
			from_stdin = true;
			continue;
		}
		problem = ban_parse_entry(arguments[i], strlen(arguments[i]), &entry);
		if (problem)
			result = error_fail(&terminal, "\"%s\": %s", arguments[i], problem);
		*vec_push(&entries, struct ban) = entry;
	}
	if (result)
		return -1;
	result = apply(run, &entries);
	return from_stdin && apply_stdin(run) ? -1 : result;
}

static int summarise(const struct live_change *change, int result)
{
	const size_t *of = change->tally.of, allowances = change->removed_allowances;
	const size_t removed = change->removed_bans + allowances + of[LIVE_LIFTED];

	if (of[LIVE_UPDATED] + of[LIVE_UNCHANGED])
		report("added %zu; %zu held already", of[LIVE_ADDED],
		       of[LIVE_UPDATED] + of[LIVE_UNCHANGED]);
	else if (of[LIVE_ADDED])
		report("added %zu", of[LIVE_ADDED]);
	if (allowances)
		report("removed %zu, including %zu allowance%s", removed, allowances,
		       plural(allowances));
	else if (removed)
		report("removed %zu", removed);
	if (outcome_begin(of[LIVE_ADDED] || of[LIVE_UPDATED] || removed, result)) {
		json_uint("added", of[LIVE_ADDED]);
		json_uint("updated", of[LIVE_UPDATED]);
		json_uint("unchanged", of[LIVE_UNCHANGED]);
		json_uint("removed", removed);
		json_uint("removed_allowances", allowances);
	}
	return outcome_end(result);
}

static int run_command(const struct live_command *command, int argc, char **argv)
{
	struct argp_option own[ARRAY_SIZE(options) + 1] = { { 0 } };
	const struct argp argp = {
		.options = own,
		.parser = parse,
		.args_doc = "ENTRY...",
		.doc = command->doc,
		.children = outcome_children,
	};
	struct invocation run = {
		.command = command,
		.input = { .fd = STDIN_FILENO,
			   .name = "stdin",
			   .defaults = ban_of((struct entry){ .family = 0 }, command->list,
					      BW_FOREVER) },
	};
	int first = argc, result;

	for (int key = command->first_option; key <= command->last_option; key++)
		own[key - command->first_option] = options[key - KEY_FORCE];
	options_parse(&argp, argc, argv, 0, &first, &run);
	if (run.input.crowdsec && !*run.input.defaults.owner)
		run.input.defaults.owner = "crowdsec";
	result = run.all ? live_change_del_owner(&run.change, run.input.defaults.owner) :
			   apply_arguments(&run, argc - first, argv + first);
	if (!result)
		result = former_check_replaced(&terminal);
	ban_stream_free(&run.input);
	vec_free(&run.change.guard.spared);
	free_indirect(&run.note);
	free_indirect(&run.sets);
	return summarise(&run.change, result);
}

int command_add(int argc, char **argv)
{
	static const struct live_command add = {
		BW_LIVE_BAN, KEY_FORCE, KEY_SET, live_change_add,
		"Ban addresses, prefixes, ranges or flows at once. Bans outlast reloads, and only --replace shortens one. - reads lines as `bans` or `ipset save` prints them.\v"
		"Example:\n  bloomwall add --for 1h --note 'ssh scan' 203.0.113.7\n  bloomwall add --prefix6 64 --ports tcp/25,465 2001:db8:1::7"
	};

	return run_command(&add, argc, argv);
}

int command_allow(int argc, char **argv)
{
	static const struct live_command allow = {
		BW_LIVE_ALLOW, KEY_FOR, KEY_SET, live_change_add,
		"Let entries pass at once, whatever lists or bans them. Allowances outlast reloads. - reads lines from stdin.\v"
		"Example:\n  bloomwall allow --note 'wrongly listed' 198.51.100.20"
	};

	return run_command(&allow, argc, argv);
}

int command_del(int argc, char **argv)
{
	static const struct live_command del = {
		BW_LIVE_BAN, KEY_OWNER, KEY_ALL, live_change_del,
		"Remove the live bans and allowances of exactly these entries: everyone's, or with --owner only that owner's. - reads lines from stdin.\v"
		"Example:\n  bloomwall del 203.0.113.7\n  bloomwall del --owner fail2ban-sshd --all"
	};

	return run_command(&del, argc, argv);
}
