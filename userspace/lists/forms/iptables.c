// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What iptables-save prints, and scripts of iptables commands. The first rule that matches wins. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"

static const char narrower[] =
	"the rule has a condition that is not read, so it blocks less than its address";

struct rule {
	char command; /* A, I or D */
	struct slice chain, sources, target, ports;
	uint32_t protocol;
	bool conditional;
	uint32_t commands; /* on its line */
};

/* An entry of a rule, until the rules' order is known. */
struct step {
	struct scanned scanned;
	uint32_t line;
	enum action action;
};

struct ruleset {
	struct reader *reader;
	struct vec inserted, appended; /* struct step */
};

static ALWAYS_INLINE bool is_option(struct slice word, const char *brief, const char *full)
{
	return slice_is(word, brief) || slice_is(word, full);
}

/* Options that leave a rule about all that its source sends, for the purpose of a blocklist. */
static bool is_harmless(struct slice option, struct slice value)
{
	if (is_option(option, "--state", "--ctstate"))
		return slice_contains(value, "NEW");
	return is_option(option, "-m", "--match") || is_option(option, "-t", "--table") ||
	       is_option(option, "-i", "--in-interface") ||
	       is_option(option, "--reject-with", "--comment") ||
	       is_option(option, "-w", "--wait") || is_option(option, "-v", "-c") ||
	       (is_option(option, "-d", "--destination") && is_option(value, "0.0.0.0/0", "0/0")) ||
	       (is_option(option, "-p", "--protocol") && slice_is_any_case(value, "all"));
}

static void read_option(struct rule *rule, struct slice option, struct slice value)
{
	struct slice protocol = value;

	if (is_option(option, "-A", "--append") || is_option(option, "-I", "--insert") ||
	    is_option(option, "-D", "--delete")) {
		rule->command = (char)(option.at[1 + (option.at[1] == '-')] & ~0x20);
		rule->chain = value;
		rule->commands++;
	} else if (is_option(option, "-s", "--source") ||
		   is_option(option, "--src", "--src-range")) {
		rule->sources = value;
	} else if (is_option(option, "-j", "--jump") || is_option(option, "-g", "--goto")) {
		rule->target = value;
	} else if (is_option(option, "--dport", "--dports") ||
		   slice_is(option, "--destination-port")) {
		rule->ports = value;
	} else if (is_option(option, "-p", "--protocol") &&
		   (rule->protocol = scan_protocol(&protocol))) {
		rule->conditional |= !slice_empty(protocol);
	} else if (!is_harmless(option, value)) {
		rule->conditional = true;
	}
}

static struct rule scan_rule(struct slice line)
{
	struct rule rule = { 0 };

	while (!slice_empty(line) && *line.at != '#') {
		const struct slice word = take_quoted_word(&line);
		struct slice value = { line.at, line.at };

		rule.conditional |= slice_is(word, "!");
		if (*word.at != '-')
			continue;
		if (slice_peek(line) != '-' && slice_peek(line) != '!')
			value = take_quoted_word(&line);
		value.end -= !slice_empty(value) && value.end[-1] == ';';
		read_option(&rule, word, unquote(value));
	}
	return rule;
}

/* A chain of the user's counts by its name, such as LOGDROP. */
static enum action action_of_target(struct slice target)
{
	static const char *const parts[] = { "DROP", "drop", "REJECT", "reject", "TARPIT" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (slice_contains(target, parts[i]))
			return ACTION_BLOCK;
	return is_option(target, "ACCEPT", "RETURN") ? ACTION_ALLOW : action_of(target);
}

/* Takes "22" or "1000:2000". */
static bool take_ports(struct slice *ports, struct port_range *range)
{
	uint32_t first, last;

	if (!scan_number(ports, UINT16_MAX, &first))
		return false;
	last = first;
	if (take(ports, ":") && !scan_number(ports, UINT16_MAX, &last))
		return false;
	*range = (struct port_range){ first, last, range->protocol };
	return first <= last && (take(ports, ",") || slice_empty(*ports));
}

static const char *add_steps(struct reader *reader, struct vec *steps, const struct rule *rule,
			     struct step step)
{
	struct port_range range = { 0, UINT16_MAX, rule->protocol };

	for (struct slice sources = rule->sources, source;
	     !reader->refused && take_item(&sources, ',', &source);) {
		const char *error = scan_whole_span(source, &step.scanned);
		struct slice ports = rule->ports;

		if (error)
			return error;
		do {
			struct step limited = step;

			if (ports.at && (!rule->protocol || !take_ports(&ports, &range)))
				return "the rule's ports are not numbers of tcp or udp";
			if (rule->protocol)
				entry_limit_ports(&limited.scanned.entry, &range);
			*(struct step *)reader_hold(reader, steps, sizeof(step)) = limited;
		} while (!slice_empty(ports));
	}
	return NULL;
}

static const char *read_rule(struct ruleset *ruleset, const struct rule *rule)
{
	struct reader *reader = ruleset->reader;
	const struct step step = { .line = reader->line, .action = action_of_target(rule->target) };

	if (is_option(rule->target, "LOG", "NFLOG") ||
	    is_option(rule->chain, "OUTPUT", "POSTROUTING") ||
	    is_option(rule->sources, "0.0.0.0/0", "0/0"))
		return NULL;
	if (rule->command == 'D')
		reader_refuse(
			reader, reader->line,
			"the script deletes rules; run it, and give what iptables-save prints");
	else if (!step.action)
		return "the rule's target neither drops nor accepts";
	else if (!rule->conditional)
		return add_steps(reader,
				 rule->command == 'I' ? &ruleset->inserted : &ruleset->appended,
				 rule, step);
	else if (step.action == ACTION_BLOCK)
		return narrower;
	reader_pass(reader, NULL);
	return NULL;
}

static void run_step(struct reader *reader, const struct step *step)
{
	reader->line = step->line;
	exceptions_add_row(reader, &step->scanned, step->action, REACH_LATER);
}

static void read_iptables(struct reader *reader)
{
	struct ruleset ruleset = { .reader = reader };
	const struct step *step;
	struct slice line;

	while (reader_next_continued(reader, &line)) {
		const struct rule rule = scan_rule(line);
		const char *error = NULL;

		if (rule.commands > 1)
			error = "several rules on one line";
		else if (rule.command && rule.sources.at && rule.target.at)
			error = read_rule(&ruleset, &rule);
		else if (!rule.command && (scan_mentions_address(line) || is_markup(line)))
			error = "not an iptables rule";
		if (error)
			reader_skip(reader, line, error);
	}
	for (size_t i = ruleset.inserted.count; i--;)
		run_step(reader, (struct step *)ruleset.inserted.items + i);
	vec_for_each(step, &ruleset.appended)
		run_step(reader, step);
	if (!reader->good_lines && !reader->summary.skipped_lines)
		reader_refuse_empty(reader,
				    "none of its iptables rules drops packets by their source");
	vec_free(&ruleset.inserted);
	vec_free(&ruleset.appended);
}

static enum vote vote_iptables(struct slice line)
{
	const struct rule rule = scan_rule(line);

	return rule.command && rule.target.at && !slice_contains(line, "-set ");
}

const struct form form_iptables = { .name = "iptables",
				    .vote = vote_iptables,
				    .read = read_iptables };
