// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `add`, `allow` and `del`: their options, their input and their summary. */
#include <unistd.h>

#include "bans/ban_stream.h"
#include "base/options.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/decisions.h"
#include "cli/outcome.h"
#include "kernel/former.h"
#include "lists/syntax.h"
#include "report/json.h"
#include "report/terminal.h"

struct invocation;

struct live_command {
	enum bw_live_list list;
	void (*declare_options)(struct invocation *run);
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

static void refuse_if(const char *problem)
{
	if (problem)
		usage_fail("%s", problem);
}

static void read_option(void *target, const char *name, char *value)
{
	struct invocation *run = target;
	struct ban *defaults = &run->input.defaults;

	if (!strcmp(name, "note")) {
		/* A note often quotes a log, and no byte of that should prevent the ban. */
		defaults->note = run->note = text_escape(value, strlen(value));
		refuse_if(ban_check_note(run->note));
	} else if (!strcmp(name, "ports")) {
		refuse_if(ports_parse(value, &run->change.reach.ports));
	} else if (!strcmp(name, "prefix6")) {
		run->change.reach.prefix6 = count_argument(value, family_bits(BW_IPV6));
	} else if (!strcmp(name, "spare")) {
		refuse_if(ban_guard_spare(&run->change.guard, value));
	} else if (!strcmp(name, "set")) {
		must_append(&run->sets, "%s%s", run->sets ? "," : "", value);
		run->input.ipset.chosen = run->sets;
	} else if (!coverage_parse(value, &run->change.guard.max_coverage)) {
		usage_fail("--max-coverage takes a percentage such as 40%%");
	}
}

static void options_common(struct invocation *run)
{
	option_text("owner", "NAME", &run->input.defaults.owner,
		    "Act for NAME alone; an entry holds while any owner's does");
	option_call("prefix6", "LENGTH", read_option, run,
		    "Widen each IPv6 host to its prefix, such as 64");
	option_call("ports", "PORTS", read_option, run,
		    "Only these destination ports, as tcp/22,25,udp/53")
		->adds_up = true;
	option_call("set", "NAMES", read_option, run, "Take only these sets of an ipset dump")
		->adds_up = true;
}

static void options_of_del(struct invocation *run)
{
	options_common(run);
	option_flag("all", &run->all, "Remove all that --owner has");
}

static void options_of_allow(struct invocation *run)
{
	option_duration("for", &run->input.duration, "90s, 1h30m or 7d",
			"End after TIME, such as 90s, 1h30m or 7d");
	option_flag("replace", &run->input.defaults.replaces,
		    "Take the new time even if it is shorter");
	option_call("note", "TEXT", read_option, run, "Keep TEXT for `bans` and `why` to show");
	options_common(run);
}

static void options_of_add(struct invocation *run)
{
	struct ban_guard *guard = &run->change.guard;

	option_flag("force", &run->change.force,
		    "Ban even this host's gateway, resolver or SSH client");
	option_flag("guard", &guard->is_on,
		    "Refuse what a feed may not block: local blocks, or very much");
	option_flag("bogons", &guard->bogons, "With --guard, take local addresses");
	option_call("max-coverage", "SHARE", read_option, run,
		    "With --guard, let the owner's bans cover this much, such as 40%");
	option_call("spare", "ADDRESSES", read_option, run,
		    "With --guard, refuse bans on these too");
	option_flag("crowdsec", &run->input.crowdsec,
		    "- follows the stream of crowdsec-custom-bouncer, with --guard");
	option_flag("new-bouncer", &run->new_bouncer,
		    "With --crowdsec, end the owner's bans that the stream does not start with");
	options_of_allow(run);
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
	struct invocation run = {
		.command = command,
		.input = { .fd = STDIN_FILENO,
			   .name = "stdin",
			   .defaults = ban_of((struct entry){ .family = 0 }, command->list,
					      BW_FOREVER) },
	};
	struct operands entries;
	int result;

	command->declare_options(&run);
	options_outcome();
	entries = options_parse(argc, argv, "ENTRY...", command->doc);
	run.change.guard.is_on |= run.input.crowdsec;
	refuse_if(ban_check_owner(run.input.defaults.owner));
	refuse_if(check_options(&run, entries.count));
	if (run.input.crowdsec && !*run.input.defaults.owner)
		run.input.defaults.owner = "crowdsec";
	result = run.all ? live_change_del_owner(&run.change, run.input.defaults.owner) :
			   apply_arguments(&run, entries.count, entries.at);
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
		BW_LIVE_BAN, options_of_add, live_change_add,
		"Ban addresses, prefixes, ranges or flows at once. Bans outlast reloads, and only --replace shortens one. - reads lines as `bans` or `ipset save` prints them.\v"
		"Example:\n  bloomwall add --for 1h --note 'ssh scan' 203.0.113.7\n  bloomwall add --prefix6 64 --ports tcp/25,465 2001:db8:1::7"
	};

	return run_command(&add, argc, argv);
}

int command_allow(int argc, char **argv)
{
	static const struct live_command allow = {
		BW_LIVE_ALLOW, options_of_allow, live_change_add,
		"Let entries pass at once, whatever lists or bans them. Allowances outlast reloads. - reads lines from stdin.\v"
		"Example:\n  bloomwall allow --note 'wrongly listed' 198.51.100.20"
	};

	return run_command(&allow, argc, argv);
}

int command_del(int argc, char **argv)
{
	static const struct live_command del = {
		BW_LIVE_BAN, options_of_del, live_change_del,
		"Remove the live bans and allowances of exactly these entries: everyone's, or with --owner only that owner's. - reads lines from stdin.\v"
		"Example:\n  bloomwall del 203.0.113.7\n  bloomwall del --owner fail2ban-sshd --all"
	};

	return run_command(&del, argc, argv);
}
