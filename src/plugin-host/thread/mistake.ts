/** A breach of the plugin contract, with a message written for the plugin's author. */
export class PluginMistake extends Error {}
