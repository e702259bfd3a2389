// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "base/file.h"
#include "base/options.h"
#include "cli/commands.h"
#include "report/status.h"
#include "report/terminal.h"

static int write_page(const char *path, const struct snapshot *snapshot,
		      const struct survey *survey)
{
	struct replacement file;

	if (!replacement_open(&file, path, 0644)) {
		metrics_print(file.stream, snapshot, survey);
		if (!replacement_commit(&file, false))
			return 0;
	}
	return error_fail(&terminal, "cannot write %s: %m", path);
}

int command_metrics(int argc, char **argv)
{
	static const char doc[] =
		"Print the counters, sizes and feed ages in Prometheus's text format.\v"
		"Example:\n  bloomwall metrics -o /var/lib/prometheus/node-exporter/bloomwall.prom";
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	AUTO_SURVEY struct survey survey = { 0 };
	const char *path = NULL;
	int taken;

	option_text("output", "FILE", &path, "Replace FILE in one step, for a textfile collector")
		->letter = 'o';
	options_parse(argc, argv, NULL, doc);
	taken = snapshot_take(&snapshot, &terminal);
	if (taken < 0 || survey_take(&survey, SURVEY_ALL, &terminal))
		return EXIT_ERROR;
	/* With nothing loaded there is still a page, so that no collector serves the last one. */
	if (taken == INSTANCE_ABSENT)
		instance_fail_absent(&terminal);
	if (!path)
		metrics_print(stdout, taken ? NULL : &snapshot, &survey);
	else if (write_page(path, taken ? NULL : &snapshot, &survey))
		return EXIT_ERROR;
	return taken ? EXIT_ERROR : EXIT_OK;
}
