// The build takes a Python file in as its text.

declare module "*.py" {
  const text: string;
  export default text;
}
