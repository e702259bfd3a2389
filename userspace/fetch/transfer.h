/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One conditional request and its redirects, through libcurl. */
#pragma once

#include "fetch/job.h"

/*
 * Sends the body to @channel, and fills in @result, which starts as zero. @authorities are the
 * @bytes of the ca-file, or NULL. The process must end after it, as a name may still be resolving.
 */
void transfer_run(int channel, struct fetch_job *job, struct fetch_result *result,
		  void *authorities, size_t bytes);
