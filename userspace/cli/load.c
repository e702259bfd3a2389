// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `load` and `attach`. */
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/sources.h"
#include "cli/trial_options.h"
#include "policy/reconcile.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "upgrade/upgrade.h"

enum {
	KEY_ONLY = 0x100,
	KEY_MODE
};

struct arguments {
	struct sources sources;
	struct load_request *request;
};

static error_t parse_load(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->sources;
		state->child_inputs[1] = arguments->request;
		return 0;
	case KEY_ONLY:
		arguments->request->only = true;
		return 0;
	case ARGP_KEY_END:
		if (arguments->request->only && !sources_any(&arguments->sources))
			argp_error(state, "--only needs a LIST, such as NAME=FILE");
		return 0;
	case ARGP_KEY_ARG:
		sources_add(&arguments->sources, argument);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse_attach(int key, char *argument, struct argp_state *state)
{
	struct load_request *request = ((struct arguments *)state->input)->request;

	switch (key) {
	case KEY_MODE:
		request->mode = link_mode_named(argument);
		if (!request->mode)
			argp_error(state, "--mode is " LINK_MODE_NAMES);
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name the interface to filter");
		return 0;
	case ARGP_KEY_ARG:
		if (request->interface)
			break;
		request->interface = argument;
		return 0;
	}
	return parse_load(key, argument, state);
}

/* `load` takes all but the first. */
static const struct argp_option options[] = {
	{ "mode", KEY_MODE, "MODE", 0, "Insist on " LINK_MODE_NAMES " mode", 0 },
	{ "only", KEY_ONLY, NULL, 0,
	  "Replace or add these lists, and keep the others; a configured list keeps its settings",
	  0 },
	{ 0 },
};

static const struct argp_child children[] = {
	{ .argp = &sources_argp }, { .argp = &trial_argp }, { .argp = &outcome_argp }, { 0 }
};

static int load_given(struct change *change)
{
	if (load_change(change, &terminal))
		return -1;
	summary_of_change(change);
	return 0;
}

/*
 * Attaches the interfaces of a configuration on trial now, as the timer might do that only after
 * the trial has ended.
 */
static int try_interfaces(const struct change *change)
{
	const struct config *old = &change->old.generation.config;
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (!change->request.trial || change->request.dry_run || !old->interfaces.count ||
	    links_read(&change->instance, &links, &terminal))
		return 0;
	vec_for_each(link, &links)
		if (link_is_attached(link))
			return reconcile(&(struct reconciling){ .network_is_set_up = true },
					 &terminal);
	return 0;
}

static int load_configured(struct change *change)
{
	AUTO_CONFIG struct config config = { 0 };
	AUTO_CONFIGURED struct configured configured = { .config = &config,
							 .refresh.occasion = OCCASION_LOAD };

	if (config_try_read(&config, &terminal) < 0)
		return -1;
	if (config.lists.count || config.limits.count) {
		const int result = configured_change(&configured, change, &terminal);

		if (summary_of_refresh(&configured.refresh, change, result))
			return -1;
		return try_interfaces(change);
	}
	if (change->request.allowlist)
		return load_given(change);
	return error_fail(&terminal, "name at least one LIST, or enable one in %s", config_path());
}

static int load(struct sources *sources, struct change *change)
{
	AUTO_IN_FORCE struct in_force policy = { 0 };
	AUTO_CONFIG struct config file = { 0 };

	if (change->request.only) {
		if (in_force_read(&policy, &terminal))
			return -1;
		/* A mistake in the file must not stop a script that only feeds its own list. */
		if (config_try_read(&file, &(struct error){ 0 }))
			config_free(&file);
	}
	sources->in_force = &policy.generation.config;
	sources->in_file = &file;
	if (sources_read(sources, &change->request))
		return -1;
	if (!sources_any(sources) && !change->request.interface)
		return load_configured(change);
	return load_given(change);
}

/* Which parts of the policy this command replaces whole. A plain `load` replaces the lists. */
static unsigned int parts_given(const struct arguments *arguments)
{
	const bool gives_allowlist = arguments->sources.given.global.allows.count;
	unsigned int parts = gives_allowlist ? PART_ALLOWLIST : 0;

	if (sources_any(&arguments->sources) ? !arguments->request->only :
					       !arguments->request->interface && !gives_allowlist)
		parts |= PART_LISTS;
	return parts;
}

static int run(const struct argp *argp, int argc, char **argv)
{
	AUTO_CHANGE struct change change = { 0 };
	struct arguments arguments = { .request = &change.request };
	unsigned int gives;
	int result;

	options_parse(argp, argc, argv, 0, NULL, &arguments);
	gives = parts_given(&arguments);
	result = change.request.dry_run ? 0 : upgrade_begin(gives, &terminal);
	if (!result)
		result = load(&arguments.sources, &change);
	if (!result && !change.request.dry_run)
		result = upgrade_finish(gives, &change.changed, &terminal);
	sources_free(&arguments.sources);
	return outcome_finish(change.changed, result);
}

int command_load(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options + 1,
		.parser = parse_load,
		.args_doc = "[LIST...]",
		.doc = "Replace the whole set of lists, atomically. With no LIST, load those of the configuration file.\v"
		       "A LIST is a file, a directory of files, - for stdin, or NAME=FILE. A filter file from `bloomwall build` stands alone.\n\n"
		       "Example:\n  bloomwall load --allow office.txt --try 60s ipsum.txt spamhaus-drop.txt",
		.children = children,
	};

	return run(&argp, argc, argv);
}

int command_attach(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_attach,
		.args_doc = "IFACE [LIST...]",
		.doc = "Filter what arrives on an interface, loading the lists first if any are given. All interfaces share one set of lists.\v"
		       "Example:\n  bloomwall attach eth0 ipsum.txt spamhaus-drop.txt",
		.children = children,
	};

	return run(&argp, argc, argv);
}
