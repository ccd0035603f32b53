/* wsl_agent.h: this program as the Windows side of a run under WSL; see os/wsl_wire.h. Private to
 * os/. */
#ifndef OS_WINDOWS_WSL_AGENT_H
#define OS_WINDOWS_WSL_AGENT_H

/* In an agent it never returns. */
void wsl_agent_serve_if_asked(int argc, char **argv);

#endif
