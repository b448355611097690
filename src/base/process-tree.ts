/** Ends the plugin process and any programs that plugins started, which share its process group. */
export function killTree(pid: number): void {
  try {
    process.kill(process.platform === 'win32' ? pid : -pid, 'SIGKILL');
  } catch {
    // They have all ended already.
  }
}
