// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/configured.h"

#include "base/message.h"

int configured_load(const struct load_request *options)
{
	if (options->allowlist)
		return load_run(options);
	return fail("name at least one LIST");
}
