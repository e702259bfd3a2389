// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `load` and `attach`. */
#include "base/message.h"
#include "base/options.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/sources.h"
#include "policy/takeover.h"
#include "report/summary.h"

enum {
	KEY_DRY_RUN = 0x100,
	KEY_TRY,
	KEY_ONLY,
	KEY_MODE
};

struct arguments {
	struct sources sources;
	struct load_request request;
};

static error_t parse_load(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->sources;
		return 0;
	case KEY_DRY_RUN:
		arguments->request.dry_run = true;
		return 0;
	case KEY_ONLY:
		arguments->request.only = true;
		return 0;
	case ARGP_KEY_END:
		if (arguments->request.only && !sources_any(&arguments->sources))
			argp_error(state, "--only needs a LIST, such as NAME=FILE");
		return 0;
	case KEY_TRY:
		if (!duration_parse(argument, &arguments->request.trial))
			argp_error(state, "--try takes a duration such as 60s or 5m");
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
	struct load_request *request = &((struct arguments *)state->input)->request;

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
	{ "only", KEY_ONLY, NULL, 0, "Replace or add these lists, and keep the others", 0 },
	{ "dry-run", KEY_DRY_RUN, NULL, 0, "Show what would be added, removed and spared", 0 },
	{ "try", KEY_TRY, "TIME", 0, "Undo this after TIME, unless `bloomwall confirm` is run", 0 },
	{ 0 },
};

static const struct argp_child children[] = { { .argp = &sources_argp },
					      { .argp = &outcome_argp },
					      { 0 } };

static int load_given(struct change *change)
{
	if (load_change(change))
		return -1;
	summary_of_change(change);
	return 0;
}

static int load_configured(struct change *change)
{
	AUTO_CONFIG struct config config = { 0 };
	AUTO_CONFIGURED struct configured configured = { .config = &config,
							 .occasion = OCCASION_LOAD };

	if (config_try_read(&config) < 0)
		return -1;
	if (config.lists.count)
		return summary_of_configured(&configured, change,
					     configured_change(&configured, change));
	if (change->request.allowlist)
		return load_given(change);
	return fail("name at least one LIST, or enable one in %s", config_path());
}

static int run(const struct argp *argp, int argc, char **argv)
{
	struct arguments arguments = { 0 };
	AUTO_CHANGE struct change change = { 0 };
	int result, took_over = 0;

	options_parse(argp, argc, argv, 0, NULL, &arguments);
	change.request = arguments.request;
	result = sources_read(&arguments.sources, &change.request);
	if (!result && change.request.interface && !change.request.dry_run) {
		took_over = takeover_run();
		result = took_over < 0 ? -1 : 0;
	}
	if (!result && !sources_any(&arguments.sources) && !change.request.interface)
		result = load_configured(&change);
	else if (!result)
		result = load_given(&change);
	sources_free(&arguments.sources);
	return outcome_finish(change.changed || took_over > 0, result);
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
