#pragma once

namespace pinscope {

/// First thing in main(). Makes safe whatever the parent has left, in ways that children do not inherit:
/// - a closed standard stream still fails, but no file can take its place, and so its messages;
/// - a write past `ulimit -f` fails like any other, where it would end the process;
/// - children's statuses are kept, even if SIGCHLD was ignored.
void settle_inheritance();

/// Whether SIGCHLD was ignored until then.
bool inherited_ignored_sigchld();

/// Closes the inherited descriptors but for standard error, so that whoever is at their other ends sees them
/// close when a child that shares them does.
void release_inherited_descriptors();
void close_inherited_from(int first);

}  // namespace pinscope
